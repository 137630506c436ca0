// What scripts/bundle.js supplies to each entry point.

declare module "#wasm-bytes" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "#wasm-module" {
  const module: WebAssembly.Module;
  export default module;
}
