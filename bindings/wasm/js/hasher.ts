// How a filter's keys become the words that Wasm probes by.

import { hashKey } from "./key.js";
import { type Flag, scratch, wasm } from "./wasm.js";

export interface Hasher {
  /** The words in a hash. */
  readonly width: 1 | 2;
  /** The hash of any key, with its first word lowest. */
  key(key: unknown): bigint;
  /** Hashes the text in the scratch area. Fails if the scheme refuses a key. */
  pieces(count: number): boolean;
  /** Likewise for the integers there. */
  words(count: number, floats: Flag, signed: Flag): boolean;
}

export class NativeHasher implements Hasher {
  readonly width = 1;

  constructor(readonly seed: bigint) {}

  key(key: unknown): bigint {
    return hashKey(key, this.seed);
  }

  pieces(count: number): boolean {
    wasm.hash_pieces(scratch, count, this.seed);
    return true;
  }

  words(count: number, floats: Flag, signed: Flag): boolean {
    wasm.hash_words(scratch, count, floats, signed, this.seed);
    return true;
  }
}

export function hashOne(key: unknown, hasher: Hasher): BigUint64Array {
  const hash = hasher.key(key);
  return hasher.width === 1 ? BigUint64Array.of(hash) : BigUint64Array.of(hash, hash >> 64n);
}
