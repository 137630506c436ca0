// The parameters and the files of other libraries' filters (see src/foreign.rs).

import { checkRoom, Filter, planForeign, schemeCode, schemeNames, type Source } from "#glue";
import { asBytes, sourceOf } from "../bytes.js";
import { BloomwireError, wrongType } from "../error.js";
import { checkOptions, unsigned } from "../options.js";
import type { Bytes, Options } from "../types.js";
import { start } from "../wasm.js";
import type { DumpChunk, Funnel } from "./types.js";

export { Digester } from "./keys.js";

/** The scheme's name, codec, key type and funnel. */
export function namesOf(code: number): (string | null)[] {
  return schemeNames(code)
    .split(",")
    .map((name) => name || null);
}

export function planForeignWords(options: Options): BigUint64Array {
  const { seed = 0, shards = 1, bits, hashes, layers = 1 } = options;
  const fields = ["scheme", "codec", "keyType", "funnel"] as const;
  const given = fields.map((field) => optionalName(field, options[field]) ?? "");
  start();
  const code = schemeCode(...(given as [string, string, string, string]));
  const stray = namesOf(code).findIndex((name, index) => !name && given[index]);
  if (stray >= 0) throw new TypeError(`this scheme has no ${fields[stray] as string}`);
  if (Number(seed) !== 0 || shards !== 1) {
    throw new BloomwireError("InvalidArgument", "only the native scheme has a seed and shards");
  }
  if ((bits === undefined) !== (hashes === undefined)) {
    throw new TypeError("bits and hashes must be given together");
  }
  return planForeign(
    code,
    ...requestOf(options),
    bits === undefined ? bits : unsigned("bits", bits, 64),
    Number(unsigned("hashes", hashes ?? 0, 32)),
    Number(unsigned("layers", layers, 32)),
  );
}

/** The rate has no default here, since it must be the one that the other library was given. */
export function requestOf({ capacity, errorRate }: Options): [bigint, number] {
  if (typeof errorRate !== "number") throw wrongType("errorRate must be a number", errorRate);
  return [unsigned("capacity", capacity, 64), errorRate];
}

export function optionalName(field: string, value: unknown): string | undefined {
  if (value == null || typeof value === "string") return value ?? undefined;
  throw wrongType(`${field} must be a string`, value);
}

export function readGuava(data: Bytes, options: { funnel: Funnel }): Filter {
  checkOptions(options, ["funnel"], '{ funnel: "utf8" }');
  start();
  return Filter.readGuava(...sourceOf(data), optionalName("funnel", options.funnel) ?? "");
}

export function writeGuava(filter: Filter): Uint8Array<ArrayBuffer> {
  return filter.toGuava() as Uint8Array<ArrayBuffer>;
}

export function readRedisBloom(chunks: Iterable<DumpChunk>): Filter {
  if (!(Symbol.iterator in Object(chunks)) || asBytes(chunks)) {
    throw wrongType("the chunks must be a list of BF.SCANDUMP's replies", chunks);
  }
  const pairs = Array.from(chunks, toPair);
  start();
  const iterators = BigUint64Array.from(pairs, ([iterator]) => iterator);
  return Filter.readRedisBloom(iterators, ...listOf(pairs.map(([, data]) => data)));
}

function toPair(reply: unknown): [bigint, Uint8Array] {
  if (typeof reply !== "object" || !reply) {
    throw wrongType("a chunk must be [iterator, data] or { iterator, chunk }", reply);
  }
  const named = reply as { iterator: unknown; chunk: unknown };
  const [iterator, data] = Array.isArray(reply)
    ? (reply as unknown[])
    : [named.iterator, named.chunk];
  // The last reply has no data, which clients give in either way.
  const bytes = data === null || data === "" ? new Uint8Array() : asBytes(data);
  if (!bytes) {
    throw wrongType("decoding damages a dump: ask the client for each chunk as a Buffer", data);
  }
  const isDecimal = typeof iterator === "string" && /^\d{1,20}$/.test(iterator);
  return [unsigned("a chunk's iterator", isDecimal ? BigInt(iterator) : iterator, 64), bytes];
}

/** The lengths of `items` and a reader for them, as the bridge takes them. */
export function listOf(items: Uint8Array[]): [Float64Array, Source] {
  const sources = items.map(sourceOf);
  checkRoom(2 * items.length);
  const read = (index: number, out: Uint8Array): void => sources[index]?.[1].read(0, out);
  return [Float64Array.from(sources, ([length]) => length), { read }];
}
