// The filters that are timed on keys. Each loop is written out, so that it sees one library.
//
// `renew` gives an empty filter whose memory has been touched, and `lookup` how many keys it found.
// One with `batch` is given arrays of that many keys. One with `sample` is too slow for more keys.

import { BloomFilter as Classic } from "bloomfilter";
import slowFixed from "bloom-filters/dist/bloom/bloom-filter.js";
import slowScalable from "bloom-filters/dist/bloom/scalable-bloom-filter.js";
import { BloomFilter } from "bloomwire";
import { batchFloor, oneKeyFloor } from "./floors.js";
import { ERROR_RATE as errorRate } from "./rows.js";

const cleared = (make) => (capacity, old) => {
  const filter = old ?? make(capacity);
  filter.clear();
  return filter;
};

const OURS = {
  fixed: cleared((capacity) => new BloomFilter({ capacity, errorRate })),
  growing(_, old) {
    old?.free();
    return BloomFilter.growing({ errorRate });
  },
  window: cleared((capacity) => BloomFilter.window({ capacity, errorRate, seconds: 3600 })),
  "Guava's format": cleared((capacity) =>
    BloomFilter.guava({ capacity, errorRate, funnel: "utf8" }),
  ),
  "Redisson's format": cleared((capacity) =>
    BloomFilter.redisson({ capacity, errorRate, codec: "string", keyType: "string" }),
  ),
};

const oneAtATime = {
  mode: "one",
  bits: (filter) => filter.params.bits,
  add(filter, keys) {
    for (let i = 0; i < keys.length; i++) filter.add(keys[i]);
  },
  lookup(filter, keys) {
    let found = 0;
    for (let i = 0; i < keys.length; i++) found += +filter.has(keys[i]);
    return found;
  },
};

const inBatches = (batch) => ({
  mode: batch === 1e6 ? "batch" : `batch of ${batch.toLocaleString("en")}`,
  batch,
  add(filter, batches) {
    for (let i = 0; i < batches.length; i++) filter.update(batches[i]);
  },
  lookup(filter, batches) {
    let found = 0;
    for (let i = 0; i < batches.length; i++) {
      const answers = filter.hasMany(batches[i]);
      for (let j = 0; j < answers.length; j++) found += +answers[j];
    }
    return found;
  },
});

const ours = (name, kind, batches = []) =>
  [oneAtATime, ...[1e6, ...batches].map(inBatches)].map((calls) => ({
    name,
    renew: OURS[kind],
    ...calls,
  }));

const classic = {
  name: "bloomfilter",
  mode: "*",
  bits: (filter) => filter.m,
  renew(capacity, filter = Classic.withTargetError(capacity, errorRate)) {
    filter.buckets.fill(0);
    return filter;
  },
  add(filter, keys) {
    for (let i = 0; i < keys.length; i++) filter.add(keys[i]);
  },
  lookup(filter, keys) {
    let found = 0;
    for (let i = 0; i < keys.length; i++) found += +filter.test(keys[i]);
    return found;
  },
};

const slow = {
  name: "bloom-filters",
  mode: "*",
  sample: 1000,
  bits: (filter) => filter.size,
  renew(capacity, filter = slowFixed.default.create(capacity, errorRate)) {
    filter._filter.array.fill(0);
    return filter;
  },
  add(filter, keys) {
    for (let i = 0; i < keys.length; i++) filter.add(String(keys[i]));
  },
  lookup(filter, keys) {
    let found = 0;
    for (let i = 0; i < keys.length; i++) found += +filter.has(String(keys[i]));
    return found;
  },
};

// Each add counts every set bit, so growing to a million keys would take hours.
const scalable = { ...slow, renew: () => slowScalable.default.create(slow.sample, errorRate) };

const floorOf = (size) => (size === 1 ? oneKeyFloor : { ...inBatches(size), ...batchFloor });

/**
 * Those that meet on a kind of filter. `batches` are the sizes to time besides the whole input, and
 * `floors` those that have a floor, with 1 for a key at a time.
 */
export function contendersFor(kind, batches, floors = []) {
  const baseline = ours("baseline: our fixed filter", "fixed");
  const others = { fixed: [classic, slow], growing: [...baseline, scalable] }[kind] ?? baseline;
  return [...ours("bloomwire", kind, batches), ...others, ...floors.map(floorOf)];
}
