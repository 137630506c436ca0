// workerd cannot compile from bytes, and imports a compiled module instead.

import module from "#wasm-module";
import { useModule } from "../wasm.js";

useModule(() => module);

export * from "../index.js";
