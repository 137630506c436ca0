// usage: whole.js SCRATCH_FOLDER. Prints rows for the calls on a whole filter.

import assert from "node:assert";
import { closeSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BloomFilter as Classic } from "bloomfilter";
import { BloomFilter } from "bloomwire";
import { fillClassic, fillOurs, MEMBER, saveClassic } from "./filled.js";
import { CAPACITIES, nanosecondsSince, Rows } from "./rows.js";

const REPEATS = { "1M": 15, "100M": 2 };
/** On a virtual machine, the first few large files and buffers wait for the host's memory. */
const SLOW_TO_WARM = { save: 5, "to bytes": 4 };
const [folder] = process.argv.slice(2);

function ourCalls(capacity) {
  const filter = fillOurs(capacity);
  const [other, bytes, path] = [filter.copy(), filter.toBytes(), join(folder, "whole.bloom")];
  return {
    union: () => filter.union(other),
    stats: () => filter.stats(),
    save: () => filter.save(path),
    load: () => BloomFilter.load(path),
    "to bytes": () => filter.toBytes(),
    "from bytes": () => BloomFilter.fromBytes(bytes),
  };
}

function classicCalls(capacity) {
  const [filter, other] = [fillClassic(capacity), fillClassic(capacity)];
  const path = join(folder, "whole.words");
  return {
    union: () => Classic.union(filter, other),
    stats: () => filter.size(),
    save: () => saveClassic(filter, path),
    load: () => new Classic(new Uint32Array(readFileSync(path).buffer), filter.k),
    "to bytes": () => filter.buckets.slice(),
    "from bytes": () => new Classic(filter.buckets, filter.k),
  };
}

function copyCalls(source) {
  const target = source.slice();
  const copy = () => target.set(source);
  return { union: copy, "from bytes": copy };
}

function replaceFile(bytes) {
  const [fresh, path] = ["whole.new", "whole.bytes"].map((name) => join(folder, name));
  writeFileSync(fresh, bytes, { flush: true });
  renameSync(fresh, path);
  const parent = openSync(folder);
  fsyncSync(parent);
  closeSync(parent);
}

const rows = new Rows();
for (const [size, repeats] of Object.entries(REPEATS)) {
  const bloomwire = ourCalls(CAPACITIES[size]);
  const bytes = bloomwire["to bytes"]();
  const contenders = {
    bloomwire,
    bloomfilter: classicCalls(CAPACITIES[size]),
    "floor: memory copy": copyCalls(bytes),
    "floor: copy to new memory": {
      "to bytes": () => Buffer.allocUnsafeSlow(bytes.length).set(bytes),
    },
    "floor: write, sync, rename": { save: () => replaceFile(bytes) },
  };
  for (const call of Object.keys(bloomwire)) {
    for (let repeat = 0; repeat < Math.max(repeats, SLOW_TO_WARM[call] ?? 0); repeat++) {
      for (const [name, calls] of Object.entries(contenders)) {
        if (!calls[call]) continue;
        const start = performance.now();
        const result = calls[call]();
        rows.record(["Node, whole filter", "-", size, call, "one", name], nanosecondsSince(start));
        if (result instanceof Classic) assert(result.test(MEMBER));
        if (result instanceof BloomFilter) {
          assert(result.has(MEMBER));
          result.free();
        }
      }
    }
  }
}
console.log(String(rows));
console.log(
  "# Node, whole filter: bloomfilter has random bits, and is stored as raw words with no checksum",
);
