import { plan, positions } from "#glue";
import { Digester, namesOf, planForeignWords } from "./foreign/index.js";
import type { Codec, Funnel, KeyType, Scheme } from "./foreign/types.js";
import { type Hasher, hashOne, NativeHasher } from "./hasher.js";
import { planLayeredWords } from "./layered/index.js";
import type { Kind } from "./layered/types.js";
import { checkOptions, checkSeed, optionalNumber, unsigned } from "./options.js";
import type { Key, Options } from "./types.js";
import { start } from "./wasm.js";

const NAMES = ["capacity", "errorRate", "seed", "shards", "blocks", "rounds", "bits"];
/** These are options only beside `scheme`. */
const SCHEME_NAMES = ["scheme", "codec", "keyType", "funnel", "hashes", "layers"];
/** And these only beside `kind`. */
const KIND_NAMES = ["kind", "seconds", "ceiling"];
const KINDS = ["fixed", "growing", "window"];
const CODE_AT = 9;

type Words = [
  blocks: bigint,
  rounds: bigint,
  shards: bigint,
  seed: bigint,
  capacity: bigint,
  errorRate: bigint,
  bits: bigint,
  hashes: bigint,
  layers: bigint,
  // The small build has none of these.
  code?: bigint,
  kind?: bigint,
  milliseconds?: bigint,
  ceiling?: bigint,
];

type Names = [Scheme, Codec | null, KeyType | null, Funnel | null];

/** A filter's shape and the request it was sized for. Making one allocates no bitmap. */
export class Params {
  /** Whether the filter is fixed, grows or forgets. */
  readonly kind: Kind;
  /** How long a window finds a key. */
  readonly seconds: number | null;
  /** The most distinct keys at which the error rate holds: the capacity, unless the filter grows. */
  readonly ceiling: number;
  /** Whose way the filter has of turning a key into bits. */
  readonly scheme: Scheme;
  /** The codec of a Redisson filter. */
  readonly codec: Codec | null;
  /** The key type of a Redisson filter. */
  readonly keyType: KeyType | null;
  /** The funnel of a filter from Guava or the Spring recipe. */
  readonly funnel: Funnel | null;
  /** Blocks of 512 bits in each shard. */
  readonly blocks: number;
  /** Blocks that a key touches under the native scheme. It sets eight bits in each. */
  readonly rounds: number;
  /** Parts of the bitmap. All of a key's bits are in one part. */
  readonly shards: number;
  /** The seed of the hash: a bigint only if a number cannot hold it. */
  readonly seed: number | bigint;
  /** How many distinct keys the filter was sized for, which for a growing one is at first. */
  readonly capacity: number;
  /** The false-positive rate that was asked for at that capacity. */
  readonly errorRate: number;
  /** The length of the bitmap in bits. */
  readonly bits: number;
  /** How many bits a key sets. */
  readonly hashes: number;
  /** How many filters lie end to end in the bitmap. */
  readonly layers: number;
  readonly #words: BigUint64Array;

  constructor(options: Options);
  /** @internal */
  constructor(options: Options | BigUint64Array);
  constructor(options: Options | BigUint64Array) {
    this.#words = options instanceof BigUint64Array ? options : planWords(options);
    const [
      blocks,
      rounds,
      shards,
      seed,
      capacity,
      ,
      bits,
      hashes,
      layers,
      code,
      kind,
      milliseconds,
      ceiling,
    ] = this.#words as unknown as Words;
    this.kind = KINDS[Number(kind ?? 0)] as Kind;
    this.seconds = milliseconds ? Number(milliseconds) / 1000 : null;
    this.ceiling = Number(ceiling ?? capacity);
    const names = code ? namesOf(Number(code)) : ["native", null, null, null];
    [this.scheme, this.codec, this.keyType, this.funnel] = names as Names;
    this.blocks = Number(blocks);
    this.rounds = Number(rounds);
    this.shards = Number(shards);
    this.seed = seed > Number.MAX_SAFE_INTEGER ? seed : Number(seed);
    this.capacity = Number(capacity);
    this.errorRate = new DataView(this.#words.buffer).getFloat64(40, true);
    this.bits = Number(bits);
    this.hashes = Number(hashes);
    this.layers = Number(layers);
    Object.freeze(this);
  }

  /** The `SETBIT` offsets of `key`, one for each of the {@link hashes}. */
  positions(key: Key): number[] {
    return Array.from(positions(this.#words, hashOne(key, hasherFor(this.#words))), Number);
  }
}

/** @internal The scheme and the seed are fixed for a filter's life, and so is this. */
export function hasherFor(words: BigUint64Array): Hasher {
  const code = Number(words[CODE_AT]);
  return code ? new Digester(code) : new NativeHasher(words[3] as bigint);
}

/** @internal The parameters as the bridge takes them (see src/params.rs). */
export function planWords(options: Options, otherNames: string[] = []): BigUint64Array {
  checkOptions(options, [
    ...NAMES,
    ...otherNames,
    ...("scheme" in Object(options) ? SCHEME_NAMES : []),
    ...("kind" in Object(options) ? KIND_NAMES : []),
  ]);
  const { kind = "fixed", seconds, scheme = "native", codec, keyType, funnel } = options;
  if (kind !== "fixed" || seconds != null) return planLayeredWords(options);
  if (scheme !== "native" || (codec ?? keyType ?? funnel)) return planForeignWords(options);
  const { capacity, errorRate, seed = 0, shards, blocks, rounds } = options;
  if ((blocks === undefined) !== (rounds === undefined)) {
    throw new TypeError("blocks and rounds must be given together");
  }
  start();
  return plan(
    unsigned("capacity", capacity, 64),
    optionalNumber("errorRate", errorRate),
    checkSeed(seed),
    shards === undefined ? shards : Number(unsigned("shards", shards, 32)),
    blocks === undefined ? blocks : unsigned("blocks", blocks, 64),
    Number(unsigned("rounds", rounds ?? 0, 32)),
  );
}
