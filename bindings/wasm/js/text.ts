// Strings into the scratch area as UTF-8. This is most of what a call costs.

import { SHORT } from "#encoder";
import { refreshViews, text, textQuads } from "./wasm.js";

const encoder = new TextEncoder();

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
  const quads = textQuads;
  const { length } = key;
  let end = 0;
  for (; end + 4 <= length; end += 4) {
    const a = key.charCodeAt(end),
      b = key.charCodeAt(end + 1),
      c = key.charCodeAt(end + 2),
      d = key.charCodeAt(end + 3);
    if ((a | b | c | d) >= 0x80) break;
    quads[end >> 2] = a | (b << 8) | (c << 16) | (d << 24);
  }
  for (let index = end; index < length; index++) {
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
