// The floor of start-up: a module whose Wasm has nothing in it.

new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)));
