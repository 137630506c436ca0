// Batches and sources as the hashes that operations take.

import type { Readable } from "node:stream";
import { checkRoom } from "#glue";
import { checkBatch, hashAll, hold } from "../batch.js";
import { wrongType } from "../error.js";
import type { Hasher } from "../hasher.js";
import type { KeySource } from "./types.js";

export function hashBatch(keys: unknown, hasher: Hasher): BigUint64Array {
  const [chunks, total] = hashAll(keys, hasher);
  checkRoom(total * hasher.width);
  if (chunks.length === 1) return chunks[0] as BigUint64Array;
  const hashes = new BigUint64Array(total * hasher.width);
  let end = 0;
  for (const chunk of chunks) {
    hashes.set(chunk, end);
    end += chunk.length;
  }
  return hashes;
}

export function checkSource(source: unknown): void {
  if (typeof source !== "function") {
    throw wrongType("a source must be a function that gives the keys, such as () => keys", source);
  }
}

/** Calls `source`, and gives the hashes of `count` keys at a time. */
export async function* hashSource(
  source: KeySource,
  hasher: Hasher,
  count: number,
): AsyncGenerator<BigUint64Array, void> {
  const keys: unknown = await source();
  if ((keys as Partial<Readable> | null)?.readableObjectMode === false) {
    throw new TypeError("a stream of bytes gives chunks, not keys: split it, as readline does");
  }
  const held: unknown[] = [];
  const fills = (key: unknown): boolean => held.push(hold(key, hasher)) === count;
  const take = (): BigUint64Array => hashBatch(held.splice(0), hasher);
  if (Symbol.asyncIterator in Object(keys)) {
    for await (const key of keys as AsyncIterable<unknown>) if (fills(key)) yield take();
  } else {
    // `for await` would do here too, but spends a promise on each key.
    checkBatch(keys);
    for (const key of keys) if (fills(key)) yield take();
  }
  if (held.length) yield take();
}
