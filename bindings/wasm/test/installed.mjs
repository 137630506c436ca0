// Copied into a project that has installed the package, to see that each entry point works there.

import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const builds = [await import("bloomwire"), await import("bloomwire/full"), require("bloomwire")];
for (const { BloomFilter } of builds) {
  assert.deepEqual(BloomFilter.growing().addMany(["a", "a"]), [true, false]);
}
console.log("it works");
