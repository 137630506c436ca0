// Full filters, and the peer's fastest way to a file: its raw words, where its own way is JSON.

import { randomFillSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { BloomFilter as Classic } from "bloomfilter";
import { BloomFilter } from "bloomwire";
import { ERROR_RATE } from "./rows.js";

const BATCH = 1e5;
export const MEMBER = "7";

/** Holds the integers below `capacity`. */
export function fillOurs(capacity) {
  const filter = new BloomFilter({ capacity, errorRate: ERROR_RATE });
  const keys = new Uint32Array(BATCH);
  for (let first = 0; first < capacity; first += BATCH) {
    for (let i = 0; i < BATCH; i++) keys[i] = first + i;
    filter.update(keys);
  }
  return filter;
}

/** Half of a full classic filter's bits are set, and random ones are far quicker to come by. */
export function fillClassic(capacity) {
  const filter = Classic.withTargetError(capacity, ERROR_RATE);
  randomFillSync(filter.buckets);
  filter.add(MEMBER);
  return filter;
}

/** It syncs, as our `save` does. */
export const saveClassic = (filter, path) => writeFileSync(path, filter.buckets, { flush: true });
