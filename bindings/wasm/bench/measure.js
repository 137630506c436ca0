// The measurements, the same in Node and in a browser.

import { BloomFilter as Classic } from "bloomfilter";
import Slow from "bloom-filters/dist/bloom/bloom-filter.js";
import { BloomFilter } from "bloomwire";

const ERROR_RATE = 0.001;
const REPEATS = 4;

// Each loop is written out, so that each call site sees one library.
const contenders = [
  {
    name: "bloomwire",
    mode: "one",
    make: (capacity) => new BloomFilter({ capacity, errorRate: ERROR_RATE }),
    clear: (filter) => filter.clear(),
    add(filter, keys) {
      for (let i = 0; i < keys.length; i++) filter.add(keys[i]);
    },
    lookup(filter, keys) {
      let found = 0;
      for (let i = 0; i < keys.length; i++) found += +filter.has(keys[i]);
      return found;
    },
  },
  {
    name: "bloomwire",
    mode: "batch",
    make: (capacity) => new BloomFilter({ capacity, errorRate: ERROR_RATE }),
    clear: (filter) => filter.clear(),
    add: (filter, keys) => filter.update(keys),
    lookup: (filter, keys) => filter.hasMany(keys),
  },
  {
    name: "bloomfilter",
    mode: "*",
    make: (capacity) => Classic.withTargetError(capacity, ERROR_RATE),
    clear: (filter) => filter.buckets.fill(0),
    add(filter, keys) {
      for (let i = 0; i < keys.length; i++) filter.add(keys[i]);
    },
    lookup(filter, keys) {
      let found = 0;
      for (let i = 0; i < keys.length; i++) found += +filter.test(keys[i]);
      return found;
    },
  },
  {
    name: "bloom-filters",
    mode: "*",
    sample: 2000,
    make: (capacity) => (Slow.default ?? Slow).create(capacity, ERROR_RATE),
    clear: (filter) => filter._filter.array.fill(0),
    add(filter, keys) {
      for (let i = 0; i < keys.length; i++) filter.add(String(keys[i]));
    },
    lookup(filter, keys) {
      let found = 0;
      for (let i = 0; i < keys.length; i++) found += +filter.has(String(keys[i]));
      return found;
    },
  },
];

/** Keys as a parsed request holds them: each its own string, not a slice of the file. */
export function parse(input, lines) {
  const keys = lines.trimEnd().split("\n");
  return JSON.parse(JSON.stringify(input === "ids" ? keys.map(Number) : keys));
}

/** Gives rows for benches/report.py. `read` gives the text of an input file. */
export async function measure({ host, input, size, capacity }, read) {
  const keys = {
    add: parse(input, await read(`${input}.added.txt`)),
    lookup: parse(input, await read(`${input}.probes.txt`)),
  };
  const best = new Map();
  const filters = contenders.map(({ make }) => make(capacity));
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    contenders.forEach((contender, index) => {
      contender.clear(filters[index]);
      for (const call of ["add", "lookup"]) {
        const sample = contender.sample ? keys[call].slice(0, contender.sample) : keys[call];
        const start = performance.now();
        contender[call](filters[index], sample);
        const time = ((performance.now() - start) * 1e6) / sample.length;
        const row = [host, input, size, call, contender.mode, contender.name].join("\t");
        best.set(row, Math.min(time, best.get(row) ?? Infinity));
      }
    });
  }
  return [...best].map(([row, time]) => `${row}\t${time.toFixed(2)}`).join("\n");
}
