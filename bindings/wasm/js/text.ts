// Strings into the scratch area as UTF-8. This is most of what a call costs.

import { refreshViews, text } from "./wasm.js";

const encoder = new TextEncoder();

/** Up to this length, a loop is done before a call to the platform's encoder has started. */
const SHORT = 24;

/** Gives the length in bytes. `key` must fit at three bytes a unit. */
export function writeText(key: string): number {
  refreshViews();
  return key.length <= SHORT ? writeShort(key) : writeLong(key);
}

function writeLong(key: string): number {
  return encoder.encodeInto(key, text).written;
}

function writeShort(key: string): number {
  const out = text;
  let end = 0;
  for (let index = 0; index < key.length; index++) {
    const unit = key.charCodeAt(index);
    if (unit < 0x80) {
      out[end++] = unit;
    } else if (unit < 0x800) {
      out[end++] = 0xc0 | (unit >> 6);
      out[end++] = 0x80 | (unit & 63);
    } else if ((unit & 0xf800) !== 0xd800) {
      out[end++] = 0xe0 | (unit >> 12);
      out[end++] = 0x80 | ((unit >> 6) & 63);
      out[end++] = 0x80 | (unit & 63);
    } else {
      return writeLong(key);
    }
  }
  return end;
}
