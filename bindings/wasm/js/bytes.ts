// Bytes on their way into Wasm.

import type { Source } from "#glue";
import { wrongType } from "./error.js";
import type { Bytes } from "./types.js";

/** Unlike `instanceof`, this also knows values from another realm, such as a test runner's. */
export function tagOf(value: unknown): unknown {
  return (value as Uint8Array | undefined)?.[Symbol.toStringTag];
}

/** Arrays of wider numbers are not bytes: their byte order is the platform's. */
export function asBytes(value: unknown): Uint8Array | undefined {
  switch (tagOf(value)) {
    case "Uint8Array":
      return ArrayBuffer.isView(value) ? (value as Uint8Array) : undefined;
    case "Int8Array":
    case "Uint8ClampedArray":
    case "DataView": {
      const { buffer, byteOffset, byteLength } = value as DataView;
      return ArrayBuffer.isView(value) ? new Uint8Array(buffer, byteOffset, byteLength) : undefined;
    }
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      return new Uint8Array(value as ArrayBuffer);
    default:
      return undefined;
  }
}

/** The length of `data` and a reader for it, as the bridge takes them. */
export function sourceOf(data: Bytes): [number, Source] {
  const view = asBytes(data);
  if (!view) throw wrongType("the data must be a Uint8Array or an ArrayBuffer", data);
  // A plain view, so that no subclass's code runs while Wasm waits.
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  const read = (start: number, out: Uint8Array): void => {
    out.set(bytes.subarray(start, start + out.length));
  };
  return [bytes.length, { read }];
}
