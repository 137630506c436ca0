// Wasm as printable ASCII. Each byte always has the same one or two characters, so gzip finds
// nearly all that it would in the binary. Base64 would make the download a fifth larger.

/** Characters are from "(" to "~". The last two start a pair. */
const FIRST = 40;
const SINGLES = 85;
const BASE = 86;

/** `order` has all 256 bytes, the most frequent first. */
export function encode(bytes: Uint8Array, order: number[]): string {
  const spell = (rank: number): number[] =>
    rank < SINGLES
      ? [rank]
      : [SINGLES + Math.floor((rank - SINGLES) / BASE), (rank - SINGLES) % BASE];
  const digits = [...bytes].flatMap((byte) => spell(order.indexOf(byte)));
  return digits.map((digit) => String.fromCharCode(FIRST + digit)).join("");
}

export function decode(text: string, order: number[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let index = 0; index < text.length;) {
    let rank = text.charCodeAt(index++) - FIRST;
    if (rank >= SINGLES)
      rank = SINGLES + (rank - SINGLES) * BASE + text.charCodeAt(index++) - FIRST;
    bytes[length++] = order[rank] as number;
  }
  return bytes.subarray(0, length);
}
