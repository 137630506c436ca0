// Keys under a foreign scheme (see src/digests.rs).

import { checkRoom, digestBytes, keepsSurrogates, toWtf8 } from "#glue";
import { sourceOf } from "../bytes.js";
import type { Hasher } from "../hasher.js";
import { checkInteger, keyBytes } from "../key.js";
import { writeText } from "../text.js";
import {
  type Flag,
  floats,
  halves,
  MAX_UNITS,
  refreshViews,
  scratch,
  wasm,
  words,
} from "../wasm.js";

const encoder = new TextEncoder();

export class Digester implements Hasher {
  readonly width = 2;

  constructor(readonly scheme: number) {}

  key(key: unknown): bigint {
    this.leave(key);
    return (words[0] as bigint) | ((words[1] as bigint) << 64n);
  }

  pieces(count: number): boolean {
    return refreshed(wasm.digest_pieces(scratch, count, this.scheme));
  }

  words(count: number, floats: Flag, signed: Flag): boolean {
    return refreshed(wasm.digest_words(scratch, count, floats, signed, this.scheme));
  }

  /** Leaves the digest of `key` at the start of the scratch area's words. */
  leave(key: unknown): void {
    refreshViews();
    if (typeof key === "string" && key.length <= MAX_UNITS && key.isWellFormed()) {
      halves[0] = writeText(key);
      if (this.pieces(1)) return;
    } else if (Number.isSafeInteger(key)) {
      floats[0] = key as number;
      if (this.words(1, 1, 1)) return;
    }
    const bytes = toBytes(key, keepsSurrogates(this.scheme));
    const digest = digestBytes(...sourceOf(bytes), this.scheme);
    refreshViews();
    words.set(digest);
  }
}

/** Digesting allocates, so the memory may have grown. */
function refreshed(succeeded: Flag): boolean {
  refreshViews();
  return succeeded === 1;
}

/** The bytes that are the same key. Java's strings keep their lone surrogates. */
export function toBytes(key: unknown, isJavaString: boolean): Uint8Array {
  if (typeof key === "bigint") return encoder.encode(String(checkInteger(key)));
  if (Number.isSafeInteger(key)) return encoder.encode(String(key));
  if (typeof key !== "string") return keyBytes(key);
  if (!isJavaString || key.isWellFormed()) return encoder.encode(key);
  // Four units need no more of Wasm's memory than a key of a batch.
  checkRoom(key.length >> 2);
  return toWtf8(new Uint16Array(key.length).map((_, index) => key.charCodeAt(index)));
}
