// Wasm as printable ASCII. Each byte always has the same one or two characters, so gzip finds
// nearly all that it would in the binary. Base64 would make the download a fifth larger.

/** Characters are from "(" to "~". The last two start a pair. */
const FIRST = 40;
const SINGLES = 85;
const BASE = 86;

/** Only the bytes that take one character need to be listed in the download. */
const orderOf = (common: number[]): number[] => [...new Set([...common, ...Array(256).keys()])];

export function encode(bytes: Uint8Array): { text: string; common: number[] } {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte] = (counts[byte] as number) + 1;
  const common = [...counts.keys()]
    .sort((left, right) => (counts[right] as number) - (counts[left] as number))
    .slice(0, SINGLES);
  const order = orderOf(common);
  const spell = (rank: number): number[] =>
    rank < SINGLES
      ? [rank]
      : [SINGLES + Math.floor((rank - SINGLES) / BASE), (rank - SINGLES) % BASE];
  const digits = [...bytes].flatMap((byte) => spell(order.indexOf(byte)));
  return { text: digits.map((digit) => String.fromCharCode(FIRST + digit)).join(""), common };
}

export function decode(text: string, common: number[]): Uint8Array<ArrayBuffer> {
  const order = orderOf(common);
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
