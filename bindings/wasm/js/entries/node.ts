// The package has its Wasm twice: as a file, which is quick to read, and as a script, which a
// bundler follows.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { useModule } from "../wasm.js";

useModule(() => {
  try {
    // Inside a bundle `module` has no path, and a file of that name could be anyone's.
    if (module.path) return new WebAssembly.Module(readFileSync(join(__dirname, "full.wasm")));
  } catch {
    // A deployment kept only the scripts, or a test runner has replaced `fs`.
  }
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return new WebAssembly.Module(Buffer.from(require("#wasm-base64") as string, "base64"));
});

export * from "../index.js";
