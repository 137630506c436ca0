import { units } from "../wasm.js";

/** A browser's `encodeInto` is slow to start, so a loop is faster up to this length. */
export const SHORT = 160;

/** Gives a flat string, which `charCodeAt` reads faster than a rope. */
export function join(keys: string[]): string {
  return keys.join("");
}

export function writeUnits(text: string): void {
  const out = units;
  const { length } = text;
  for (let index = 0; index < length; index++) out[index] = text.charCodeAt(index);
}
