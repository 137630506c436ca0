// Batches, hashed a chunk at a time.
//
// A caller's iterator or getter may use any filter, and so the scratch area. A chunk is therefore
// collected first, and nothing waits in the scratch area while the caller's code can run.

import { join, writeUnits } from "#encoder";
import { asBytes, tagOf } from "./bytes.js";
import { BloomwireError, wrongType } from "./error.js";
import type { Hasher } from "./hasher.js";
import { writeText } from "./text.js";
import { CHUNK, floats, halves, MAX_UNITS, refreshViews, scratch, wasm, words } from "./wasm.js";

/** Is told how many hashes are in `words`. */
type Take = (count: number) => void;

/** Hashes `keys` in order. If one is bad or the iterator throws, those before it are still taken. */
export function hashKeys(keys: unknown, hasher: Hasher, take: Take): void {
  checkBatch(keys);
  if (Array.isArray(keys) && keys.constructor === Array) {
    for (let start = 0; start < keys.length; start += CHUNK) {
      hashChunk(keys.slice(start, start + CHUNK), hasher, take);
    }
  } else if (ArrayBuffer.isView(keys) && /int/i.test(tagOf(keys) as string)) {
    hashIntegers(keys as unknown as Int32Array | BigUint64Array, hasher, take);
  } else {
    hashIterable(keys, hasher, take);
  }
}

/** The hashes of all the keys, in chunks, and their number. */
export function hashAll(keys: unknown, hasher: Hasher): [BigUint64Array[], number] {
  const chunks: BigUint64Array[] = [];
  let total = 0;
  checkCount(knownLength(keys));
  hashKeys(keys, hasher, (count) => {
    chunks.push(words.slice(0, count * hasher.width));
    total = checkCount(total + count);
  });
  return [chunks, total];
}

/** 0 unless the batch is an array of some kind. */
export function knownLength(keys: unknown): number {
  const isSized = Array.isArray(keys) || ArrayBuffer.isView(keys);
  return (isSized && (keys as Partial<unknown[]>).length) || 0;
}

/** For a batch that is held whole, or its answers. An array cannot be much longer. */
export function checkCount(count: number): number {
  if (count > 2 ** 26) throw new BloomwireError("InvalidArgument", "a batch is over 2^26 keys");
  return count;
}

export function checkBatch(keys: unknown): asserts keys is Iterable<unknown> {
  if (
    typeof keys !== "object" ||
    !keys ||
    !(Symbol.iterator in keys) ||
    keys instanceof String ||
    asBytes(keys)
  ) {
    throw wrongType("a batch must be an iterable of keys, such as [key]", keys);
  }
}

/** A key that can wait in an array. Bytes are hashed now, since an iterator may refill them. */
export function hold(key: unknown, hasher: Hasher): unknown {
  return typeof key === "object" ? new Hashed(hasher.key(key)) : key;
}

function hashIntegers(keys: Int32Array | BigUint64Array, hasher: Hasher, take: Take): void {
  // Throws if the buffer was transferred, which would otherwise pass for an empty batch.
  keys.at(0);
  const wide = keys.BYTES_PER_ELEMENT === 8;
  const signed = tagOf(keys) === "BigUint64Array" ? 0 : 1;
  for (let start = 0; start < keys.length; start += CHUNK) {
    const chunk = keys.subarray(start, start + CHUNK);
    const count = chunk.length;
    refreshViews();
    if (wide) words.set(chunk as BigUint64Array);
    else floats.set(chunk as Int32Array);
    if (hasher.words(count, wide ? 0 : 1, signed)) take(count);
    else hashOneByOne([...chunk], hasher, take);
  }
}

function hashIterable(keys: Iterable<unknown>, hasher: Hasher, take: Take): void {
  const chunk: unknown[] = [];
  try {
    for (const key of keys) {
      chunk.push(hold(key, hasher));
      if (chunk.length === CHUNK) hashChunk(chunk.splice(0), hasher, take);
    }
  } finally {
    if (chunk.length) hashChunk(chunk, hasher, take);
  }
}

class Hashed {
  constructor(readonly hash: bigint) {}
}

function hashChunk(keys: unknown[], hasher: Hasher, take: Take): void {
  refreshViews();
  const units = noteEnds(keys);
  if (units < 0 ? hashNumbers(keys, hasher) : hashStrings(keys as string[], units, hasher)) {
    take(keys.length);
  } else if (units > MAX_UNITS && keys.length > 1) {
    const rest = keys.splice(keys.length >> 1);
    hashChunk(keys, hasher, take);
    hashChunk(rest, hasher, take);
  } else {
    hashOneByOne(keys, hasher, take);
  }
}

/** Notes where each string would end if they were one, and gives its length, or -1. */
function noteEnds(keys: unknown[]): number {
  const ends = halves;
  let units = 0;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index];
    if (typeof key !== "string") return -1;
    units += key.length;
    ends[2 * index] = units;
  }
  return units;
}

/** The last chunk predicts the next, so that text is seldom encoded twice. */
let wasAscii = true;

/** Moves all the keys as one string. Fails if they do not fit, or one has a lone surrogate or is refused. */
function hashStrings(keys: string[], units: number, hasher: Hasher): boolean {
  if (units > MAX_UNITS) return false;
  const joined = join(keys);
  // Only in ASCII are the ends that were noted also those in bytes.
  if (!wasAscii || writeText(joined) !== units) {
    writeUnits(joined);
    const bytes = wasm.encode_units(scratch, units, keys.length);
    wasAscii = bytes === units;
    if (bytes < 0) return false;
  }
  return hasher.pieces(keys.length);
}

/** Fails unless all the keys are safe integers that the scheme takes. */
function hashNumbers(keys: unknown[], hasher: Hasher): boolean {
  const out = floats;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index];
    if (!Number.isSafeInteger(key)) return false;
    out[index] = key as number;
  }
  return hasher.words(keys.length, 1, 1);
}

function hashOneByOne(keys: unknown[], hasher: Hasher, take: Take): void {
  const { width } = hasher;
  const hashes = new BigUint64Array(keys.length * width);
  let count = 0;
  try {
    for (; count < keys.length; count++) {
      const key = keys[count];
      const hash = key instanceof Hashed ? key.hash : hasher.key(key);
      hashes[count * width] = hash;
      if (width === 2) hashes[count * width + 1] = hash >> 64n;
    }
  } finally {
    refreshViews();
    words.set(hashes);
    take(count);
  }
}
