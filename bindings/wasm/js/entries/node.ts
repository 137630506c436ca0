// The Wasm is in a script of its own, which a bundler follows. Inside this one, `import` would
// scan all of it for exports.

import { useModule } from "../wasm.js";

// eslint-disable-next-line @typescript-eslint/no-require-imports
useModule(() => new WebAssembly.Module(Buffer.from(require("#wasm-base64") as string, "base64")));

export * from "../index.js";
