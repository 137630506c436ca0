// One key of any type.

import { hashLong, integerRangeError } from "#glue";
import { asBytes, sourceOf } from "./bytes.js";
import { wrongType } from "./error.js";
import { writeText } from "./text.js";
import { MAX_UNITS, refreshViews, scratch, TEXT, text, wasm } from "./wasm.js";

export function hashKey(key: unknown, seed: bigint): bigint {
  if (typeof key === "string") {
    if (key.length <= MAX_UNITS) return wasm.hash_text(scratch, writeText(key), seed);
    return hashKey(new TextEncoder().encode(key), seed);
  }
  if (typeof key === "bigint") return wasm.hash_integer(checkInteger(key), key < 0n ? 1 : 0, seed);
  if (Number.isSafeInteger(key)) return wasm.hash_integer(BigInt(key as number), 1, seed);
  const bytes = keyBytes(key);
  const { length } = bytes;
  if (length > TEXT) return hashLong(...sourceOf(bytes), seed);
  refreshViews();
  text.set(bytes);
  return wasm.hash_text(scratch, length, seed);
}

export function checkInteger(key: bigint): bigint {
  if (key < -0x8000000000000000n || key > 0xffffffffffffffffn) throw integerRangeError();
  return key;
}

/** For a key that is neither text nor an integer. */
export function keyBytes(key: unknown): Uint8Array {
  const bytes = asBytes(key);
  if (!bytes) throw wrongType("a key must be a string, bytes, a safe integer or a bigint", key);
  return bytes;
}
