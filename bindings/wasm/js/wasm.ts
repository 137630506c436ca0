// The one Wasm instance, and the scratch area through which keys reach it (see src/keys.rs).

import { initSync } from "#glue";
import { BloomwireError } from "./error.js";

export const CHUNK = 512;
/** The longest string that is sure to fit in the scratch area. */
export const MAX_UNITS = 64 << 10;
export const TEXT = 3 * MAX_UNITS;

export type Flag = 0 | 1;
/** 2 if the filter had no room to grow. */
type Answer = Flag | 2;

interface Exports {
  memory: WebAssembly.Memory;
  scratch(): number;
  hash_text(scratch: number, length: number, seed: bigint): bigint;
  hash_integer(bits: bigint, signed: Flag, seed: bigint): bigint;
  encode_units(scratch: number, length: number, count: number): number;
  hash_pieces(scratch: number, count: number, seed: bigint): void;
  hash_words(scratch: number, count: number, floats: Flag, signed: Flag, seed: bigint): void;
  digest_pieces(scratch: number, count: number, scheme: number): Flag;
  digest_words(scratch: number, count: number, floats: Flag, signed: Flag, scheme: number): Flag;
  ask_hash(filter: number, add: Flag, hash: bigint): Answer;
  ask_text(filter: number, add: Flag, scratch: number, length: number): Answer;
  ask_number(filter: number, add: Flag, key: number): Answer;
  ask_hashes(filter: number, add: Flag, scratch: number, count: number): void;
}

const NO_WASM = [
  "Unsupported",
  "Bloomwire needs WebAssembly with SIMD, and a Content-Security-Policy must have 'wasm-unsafe-eval' in script-src",
] as const;
/** V8 reserves 10 GiB of addresses for each instance, however little it uses. */
const NO_ADDRESSES = [
  "OutOfMemory",
  "Wasm has no room to start: under ulimit -v, run node --disable-wasm-trap-handler",
] as const;

let compile: () => WebAssembly.Module;
export let wasm: Exports;
export let scratch = 0;
export let memory: ArrayBuffer;
export let words: BigUint64Array;
export let floats: Float64Array;
export let halves: Int32Array;
export let answers: Uint8Array;
export let textView: DataView;
export let units: Uint16Array;
export let text = new Uint8Array();

/** Each entry point says where its module comes from. */
export function useModule(source: () => WebAssembly.Module): void {
  compile = source;
}

/** Compiles on first use, so that a refusal is an error that the caller can catch. */
export function start(): void {
  if (scratch) return;
  try {
    wasm = initSync({ module: compile() }) as unknown as Exports;
  } catch (cause) {
    const [code, advice] = /out of memory/i.test(String(cause)) ? NO_ADDRESSES : NO_WASM;
    throw new BloomwireError(code, `${advice} (${String(cause)})`, { cause });
  }
  scratch = wasm.scratch();
}

/** Growth of Wasm's memory empties the views, so this precedes their use after any other call. */
export function refreshViews(): void {
  if (text.length === 0) makeViews();
}

function makeViews(): void {
  const buffer = (memory = wasm.memory.buffer);
  words = new BigUint64Array(buffer, scratch, 2 * CHUNK);
  floats = new Float64Array(buffer, scratch, CHUNK);
  halves = new Int32Array(buffer, scratch, 2 * CHUNK);
  answers = new Uint8Array(buffer, scratch + 16 * CHUNK, CHUNK);
  textView = new DataView(buffer, scratch + 17 * CHUNK, TEXT);
  units = new Uint16Array(buffer, scratch + 17 * CHUNK + TEXT + 64 + 2, MAX_UNITS);
  text = new Uint8Array(buffer, scratch + 17 * CHUNK, TEXT);
}
