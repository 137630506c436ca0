// A key or a fingerprint as the digest that the guard takes.

import { guardDigestOfParts, guardDigestOfPieces } from "#glue";
import { listOf } from "../foreign/index.js";
import { toBytes } from "../foreign/keys.js";
import { writeText } from "../text.js";
import { CHUNK, halves, MAX_UNITS } from "../wasm.js";

export function digestOf(key: unknown): Uint8Array {
  const parts = partsOf(key);
  return leaveAsText(parts) ? guardDigestOfPieces(parts.length) : digestOfParts(parts);
}

/** A copy, with no holes and no getters that could use the scratch area. */
export function partsOf(key: unknown): unknown[] {
  return Array.isArray(key) ? [...(key as unknown[])] : [key];
}

export function digestOfParts(parts: unknown[]): Uint8Array {
  return guardDigestOfParts(...listOf(parts.map((part) => toBytes(part, false))));
}

/** Moves the parts to the scratch area as one string. Fails unless they are short ASCII. */
export function leaveAsText(parts: unknown[]): boolean {
  if (parts.length > CHUNK) return false;
  let joined = "";
  const ends: number[] = [];
  for (const part of parts) {
    if (typeof part !== "string" && !Number.isSafeInteger(part)) return false;
    joined += part as string | number;
    if (joined.length > MAX_UNITS) return false;
    ends.push(joined.length);
  }
  if (writeText(joined) !== joined.length) return false;
  ends.forEach((end, index) => (halves[2 * index] = end));
  return true;
}
