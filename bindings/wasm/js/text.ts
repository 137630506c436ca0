// Strings into the scratch area as UTF-8. This is most of what a call costs.

import { SHORT } from "#encoder";
import { refreshViews, text, textView } from "./wasm.js";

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
  const out = textView;
  const { length } = key;
  let end = 0;
  for (; end + 4 <= length; end += 4) {
    const a = key.charCodeAt(end),
      b = key.charCodeAt(end + 1),
      c = key.charCodeAt(end + 2),
      d = key.charCodeAt(end + 3);
    if ((a | b | c | d) >= 0x80) break;
    out.setInt32(end, a | (b << 8) | (c << 16) | (d << 24), true);
  }
  for (let index = end; index < length; index++) {
    const unit = key.charCodeAt(index);
    if (unit < 0x80) {
      out.setUint8(end++, unit);
    } else if (unit < 0x800) {
      out.setUint16(end, 0xc080 | ((unit << 2) & 0x1f00) | (unit & 63));
      end += 2;
    } else if ((unit & 0xf800) !== 0xd800) {
      out.setInt32(
        end,
        0x8080e0 | (unit >> 12) | ((unit << 2) & 0x3f00) | ((unit & 63) << 16),
        true,
      );
      end += 3;
    } else {
      return writeLong(key);
    }
  }
  return end;
}
