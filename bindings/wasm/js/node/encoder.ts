import { Buffer } from "node:buffer";
import { units } from "../wasm.js";

/** Up to this length, a loop encodes a string faster than `encodeInto`. */
export const SHORT = 24;

/** Gives a rope, which the native writers copy from faster than `Array.join` flattens. */
export function join(keys: string[]): string {
  return "".concat(...keys);
}

let view = Buffer.alloc(0);

export function writeUnits(text: string): void {
  if (view.length === 0)
    view = Buffer.from(units.buffer as ArrayBuffer, units.byteOffset, units.byteLength);
  view.write(text, "utf16le");
}
