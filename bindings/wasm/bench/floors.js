// The least that any filter does for a key: it reads the key, and then one scattered cache line in
// a bitmap of the filter's size. Nothing is hashed, and no call crosses into Wasm.

const NAME = "floor: read key and line";
const BITS_A_KEY = 15.7;
const WORDS_A_LINE = 16;
const CHUNK = 512;
/** Past this length, the host's encoder reads a string faster than a loop. */
const SHORT = globalThis.process ? 24 : 160;

const encoder = new TextEncoder();
const text = new Uint8Array(1 << 18);
const buffer = globalThis.Buffer?.from(text.buffer);

function renew(capacity, words = new Int32Array((capacity * BITS_A_KEY) >>> 5)) {
  return words.fill(0);
}

/** Scattered by the key's place in the input, and not known until the key has been read. */
function lineAt(mask, place, read) {
  const mixed = Math.imul(place + (read & 1), 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> 4) & mask;
}

/** Keeps to the largest power of two that fits, which spares a multiplication. */
const maskOf = (words) => 2 ** (31 - Math.clz32(words.length)) - WORDS_A_LINE;

function readKey(key) {
  if (typeof key !== "string") return key;
  if (key.length > SHORT) return encoder.encodeInto(key, text).written;
  let units = 0;
  for (let i = 0; i < key.length; i++) units ^= key.charCodeAt(i);
  return units;
}

function eachKey(words, keys) {
  const mask = maskOf(words) | 0;
  let found = 0;
  for (let i = 0; i < keys.length; i++) found |= words[lineAt(mask, i, readKey(keys[i]))];
  return found;
}

/** Copies the strings as one, in their own encoding. */
function readChunk(keys, start, end, encoding) {
  let joined = "";
  for (let i = start; i < end; i++) joined += keys[i];
  return buffer.write(joined, encoding);
}

function readLines(words, mask, start, end, read) {
  let found = 0;
  for (let i = start; i < end; i++) found |= words[lineAt(mask, i, read)];
  return found;
}

function eachBatch(words, batches, answersOf) {
  const encoding = /^[ -~]*$/.test(batches[0][0]) ? "latin1" : "utf16le";
  const mask = maskOf(words) | 0;
  let found = 0;
  for (let at = 0; at < batches.length; at++) {
    const keys = batches[at];
    const first = at * keys.length;
    for (let start = 0; start < keys.length; start += CHUNK) {
      const end = Math.min(start + CHUNK, keys.length);
      const read = readChunk(keys, start, end, encoding);
      found |= readLines(words, mask, first + start, first + end, read);
    }
    if (answersOf) found |= answersOf(keys.length).length;
  }
  return found;
}

export const oneKeyFloor = { name: NAME, mode: "one", renew, add: eachKey, lookup: eachKey };

/** For strings in Node. It takes the place of the `add` and `lookup` of a mode. */
export const batchFloor = {
  name: NAME,
  renew,
  add: (words, batches) => eachBatch(words, batches),
  lookup: (words, batches) => eachBatch(words, batches, (count) => new Array(count)),
};
