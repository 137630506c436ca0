// For Node and browsers. The Wasm is inside the script, so no bundler has a file to lose.

import bytes from "#wasm-bytes";
import { useModule } from "../wasm.js";

useModule(() => new WebAssembly.Module(bytes));

export * from "../index.js";
