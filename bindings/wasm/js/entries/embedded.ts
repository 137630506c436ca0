// For browsers. The Wasm is inside the script, so no bundler has a file to lose.

import { common, text } from "#wasm-text";
import { decode } from "../embedding.js";
import { useModule } from "../wasm.js";

useModule(() => new WebAssembly.Module(decode(text, common)));

export * from "../index.js";
