import { plan, positions } from "#glue";
import { BloomwireError, wrongType } from "./error.js";
import { hashKey } from "./key.js";
import type { Key, Options } from "./types.js";
import { start } from "./wasm.js";

const NAMES = ["capacity", "errorRate", "seed", "shards", "blocks", "rounds", "bits"];

type Words = [
  blocks: bigint,
  rounds: bigint,
  shards: bigint,
  seed: bigint,
  capacity: bigint,
  errorRate: bigint,
  bits: bigint,
];

/** A filter's shape and the request it was sized for. Making one allocates no bitmap. */
export class Params {
  /** Blocks of 512 bits in each shard. */
  readonly blocks: number;
  /** Blocks that a key touches. It sets eight bits in each. */
  readonly rounds: number;
  /** Parts of the bitmap. All of a key's bits are in one part. */
  readonly shards: number;
  /** The seed of the hash: a bigint only if a number cannot hold it. */
  readonly seed: number | bigint;
  /** How many distinct keys the filter was sized for. */
  readonly capacity: number;
  /** The false-positive rate that was asked for at that capacity. */
  readonly errorRate: number;
  /** The length of the bitmap in bits. */
  readonly bits: number;
  readonly #words: BigUint64Array;

  constructor(options: Options);
  /** @internal */
  constructor(options: Options | BigUint64Array);
  constructor(options: Options | BigUint64Array) {
    this.#words = options instanceof BigUint64Array ? options : planWords(options);
    const [blocks, rounds, shards, seed, capacity, , bits] = this.#words as unknown as Words;
    this.blocks = Number(blocks);
    this.rounds = Number(rounds);
    this.shards = Number(shards);
    this.seed = seed > Number.MAX_SAFE_INTEGER ? seed : Number(seed);
    this.capacity = Number(capacity);
    this.errorRate = new DataView(this.#words.buffer).getFloat64(40, true);
    this.bits = Number(bits);
    Object.freeze(this);
  }

  /** The `SETBIT` offsets of `key`, eight for each round. */
  positions(key: Key): number[] {
    return Array.from(positions(this.#words, hashKey(key, BigInt(this.seed))), Number);
  }
}

/** @internal The parameters as the bridge takes them (see src/params.rs). */
export function planWords(options: Options, otherNames: string[] = []): BigUint64Array {
  checkOptions(options, [...NAMES, ...otherNames]);
  const { capacity, errorRate, seed = 0, shards, blocks, rounds } = options;
  if ((blocks === undefined) !== (rounds === undefined)) {
    throw new TypeError("blocks and rounds must be given together");
  }
  // A rounded seed would silently miss every key.
  if (typeof seed === "number" && seed > Number.MAX_SAFE_INTEGER) {
    throw wrongType("a seed above 2^53-1 must be a bigint", seed);
  }
  start();
  return plan(
    unsigned("capacity", capacity, 64),
    optionalNumber("errorRate", errorRate),
    unsigned("seed", seed, 64),
    shards === undefined ? shards : Number(unsigned("shards", shards, 32)),
    blocks === undefined ? blocks : unsigned("blocks", blocks, 64),
    Number(unsigned("rounds", rounds ?? 0, 32)),
  );
}

/** @internal */
export function checkOptions(options: unknown, names: string[]): void {
  // `bits` is there only so that `params` serve as options.
  const list = (): string => names.filter((name) => name !== "bits").join(", ");
  if (typeof options !== "object" || !options) {
    throw wrongType(
      `the options must be an object such as { ${names[0] as string}: 1000 }`,
      options,
    );
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown) throw new TypeError(`unknown option ${unknown}: there are ${list()}`);
}

/** @internal */
export function optionalNumber(name: string, value: unknown): number | undefined {
  if (value === undefined || typeof value === "number") return value;
  throw wrongType(`${name} must be a number`, value);
}

/** @internal Wasm would wrap or truncate anything else. */
export function unsigned(name: string, value: unknown, bits: number): bigint {
  if (typeof value !== "number" && typeof value !== "bigint") {
    throw wrongType(`${name} must be a number`, value);
  }
  if (value >= 0 && value < 2 ** bits && Number.isInteger(Number(value))) return BigInt(value);
  const message = `${name} must be a whole number, not negative and below 2^${String(bits)}, not ${String(value)}`;
  throw new BloomwireError("InvalidArgument", message);
}
