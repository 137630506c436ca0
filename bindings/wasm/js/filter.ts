import { Filter, type Source } from "#glue";
import { checkCount, hashAll, hashKeys, knownLength } from "./batch.js";
import { sourceOf } from "./bytes.js";
import { download, gunzip, looksGzipped } from "./download.js";
import { BloomwireError, wrongType } from "./error.js";
import { readFile, replaceFile } from "#files";
import { type Digester, readGuava, readRedisBloom, writeGuava } from "./foreign/index.js";
import type { DumpChunk, Funnel, FunnelOptions, RedissonOptions } from "./foreign/types.js";
import type { Hasher } from "./hasher.js";
import { asGrowing, asWindow, refuseGrowth } from "./layered/index.js";
import type { GrowingOptions, WindowOptions } from "./layered/types.js";
import { hasherFor, Params, planWords } from "./params.js";
import { writeText } from "./text.js";
import type { Bytes, Key, Keys, Options, Stats } from "./types.js";
import { answers, MAX_UNITS, refreshViews, scratch, start, wasm, words } from "./wasm.js";

declare global {
  // So that the types need no particular `lib`.
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}

/** Where the runtime has no `Symbol.dispose`, compilers of `using` look for this one. */
const dispose: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for("Symbol.dispose");

/** A comparison would compile to a branch, which mixed answers mispredict. */
const BOOLEANS = [false, true];

/** @internal */
export let bridgeOf: (filter: BloomFilter) => Filter;

/**
 * A set that can be wrong in one direction: it always finds a key that was added, and finds any
 * other at about its error rate.
 */
export class BloomFilter {
  #params: Params;
  readonly #bridge: Filter;
  readonly #hasher: Hasher;
  readonly #isForeign: boolean;
  /** 0 once freed. */
  #address = 0;

  /** An empty filter. Another filter's `params` serve as options too. */
  constructor(options: Options) {
    this.#bridge = options instanceof Filter ? options : Filter.empty(planWords(options));
    this.#address = this.#bridge.address() | 0;
    const params = this.#bridge.params();
    this.#params = new Params(params);
    this.#hasher = hasherFor(params);
    this.#isForeign = this.#params.scheme !== "native";
  }

  /** An empty filter that needs no capacity, and adds layers as it fills. Needs the full build. */
  static growing(options: GrowingOptions = {}): BloomFilter {
    return new BloomFilter(asGrowing(options));
  }

  /** An empty filter that forgets the keys that were not added lately. Needs the full build. */
  static window(options: WindowOptions): BloomFilter {
    return new BloomFilter(asWindow(options));
  }

  /** An empty filter with the size and the bits of Redisson's `RBloomFilter`. Needs the full build. */
  static redisson(options: RedissonOptions): BloomFilter {
    return new BloomFilter({ ...options, scheme: "redisson" });
  }

  /** An empty filter with the size and the bits of Guava's `BloomFilter`. Needs the full build. */
  static guava(options: FunnelOptions): BloomFilter {
    return new BloomFilter({ ...options, scheme: "guava" });
  }

  /** An empty filter as the Spring `BloomFilterHelper` recipe has it. Needs the full build. */
  static springRecipe(options: FunnelOptions): BloomFilter {
    return new BloomFilter({ ...options, scheme: "spring_recipe" });
  }

  /** Reads what Guava's `writeTo` wrote, which does not record the funnel. Needs the full build. */
  static fromGuava(data: Bytes, options: { funnel: Funnel }): BloomFilter {
    return adopt(readGuava(data, options));
  }

  /** Reads the replies of `BF.SCANDUMP`, in order. Needs the full build. */
  static fromRedisBloom(chunks: Iterable<DumpChunk>): BloomFilter {
    return adopt(readRedisBloom(chunks));
  }

  /** Reads what {@link toBytes} wrote, in any language, and verifies its checksums. */
  static fromBytes(data: Bytes): BloomFilter {
    return readStored(...sourceOf(data));
  }

  /**
   * A filter from a raw bitmap, such as Redis's `GET` of a key filled by `SETBIT`. Such a value
   * ends at its last set bit, which `pad` accepts. Wrong parameters lose keys unnoticed.
   */
  static fromBitmap(
    data: Bytes,
    params: Options,
    { pad = false }: { pad?: boolean } = {},
  ): BloomFilter {
    return adopt(Filter.readBitmap(...sourceOf(data), planWords(params), pad));
  }

  /** Downloads a stored filter, gzipped or not. A cached copy is revalidated by default. */
  static async fetch(url: string | URL | Request, init?: RequestInit): Promise<BloomFilter> {
    // The Wasm compiles while the request is on its way.
    const [bytes] = await Promise.all([download(url, init), Promise.resolve().then(start)]);
    try {
      return readStored(...sourceOf(bytes));
    } catch (error) {
      // Only now, since a bitmap can start with the same bytes as gzip.
      if (!looksGzipped(bytes)) throw error;
      return readStored(...sourceOf(await gunzip(bytes)));
    }
  }

  /** In Node, reads a saved filter straight into its own memory, and verifies its checksums. */
  static load(path: string | URL): BloomFilter {
    return readFile(path, readStored);
  }

  /** The filter's shape as of now, and the request it was sized for. */
  get params(): Params {
    if (this.#params.kind === "growing" && this.#address !== 0) {
      this.#params = new Params(this.#bridge.params());
    }
    return this.#params;
  }

  /** Adds `key`, and says whether it is new. A false positive makes a new key look seen. */
  add(key: Key): boolean {
    return this.#ask(1, key);
  }

  /** `false` if `key` was never added; `true` if it was, or on a false positive. */
  has(key: Key): boolean {
    return this.#ask(0, key);
  }

  /** Adds all the keys, in the fastest way. If it throws, the keys before the fault were added. */
  update(keys: Keys): void {
    this.#live();
    hashKeys(keys, this.#hasher, (count) => {
      this.#probe(1, count);
    });
  }

  /** Adds each key in order, and says which were new. If one is bad, none was added. */
  addMany(keys: Keys): boolean[] {
    this.#live();
    const [chunks, total] = hashAll(keys, this.#hasher);
    const results = new Array<boolean>(total);
    let end = 0;
    refreshViews();
    for (const hashes of chunks) {
      words.set(hashes);
      end = this.#answer(1, hashes.length / this.#hasher.width, results, end);
    }
    return results;
  }

  /** {@link has} for each key, in order, and several times as fast. */
  hasMany(keys: Keys): boolean[] {
    this.#live();
    const results = new Array<boolean>(checkCount(knownLength(keys)));
    let end = 0;
    hashKeys(keys, this.#hasher, (count) => {
      end = checkCount(this.#answer(0, count, results, end));
    });
    results.length = end;
    return results;
  }

  /** The `SETBIT` offsets of `key`, one for each of its hashes. */
  positions(key: Key): number[] {
    this.#live();
    return this.params.positions(key);
  }

  /** How full the filter is. This reads the whole bitmap. */
  stats(): Stats {
    return toStats(this.#open().stats());
  }

  /** A copy of the raw bitmap: what Redis holds after `SETBIT` at every position of every key. */
  bitmap(): Uint8Array<ArrayBuffer> {
    let copy = new Uint8Array();
    this.#open().writeBitmap({
      write: (bitmap) => {
        copy = bitmap.slice();
      },
    });
    return copy;
  }

  /** The stored form, which `fromBytes` reads in any language. */
  toBytes(): Uint8Array<ArrayBuffer> {
    const bridge = this.#open();
    const out = new Uint8Array(bridge.storedLength());
    let end = 0;
    bridge.writeStored({
      write: (piece) => {
        out.set(piece, end);
        end += piece.length;
      },
    });
    return out;
  }

  /** What Guava's `readFrom` reads, for a filter with Guava's scheme. */
  toGuava(): Uint8Array<ArrayBuffer> {
    return writeGuava(this.#open());
  }

  /** In Node, writes the stored form. A reader or a crash sees the old file or the whole new one. */
  save(path: string | URL): void {
    const bridge = this.#open();
    replaceFile(path, (sink) => {
      bridge.writeStored(sink);
    });
  }

  /** A new filter with the keys of both, which must have the same shape. */
  union(other: BloomFilter): BloomFilter {
    return adopt(this.#open().union(bridgeOf(other)));
  }

  /** A new filter that finds every key that both find. They must have the same shape. */
  intersection(other: BloomFilter): BloomFilter {
    return adopt(this.#open().intersection(bridgeOf(other)));
  }

  /** Whether both have the same shape and bits, and so give the same answers. */
  equals(other: BloomFilter): boolean {
    return this.#open().equals(bridgeOf(other));
  }

  /** An independent copy. */
  copy(): BloomFilter {
    return adopt(this.#open().copy());
  }

  /** Forgets every key. */
  clear(): void {
    this.#open().clear();
  }

  /** Releases the memory without waiting for the garbage collector. Later use is an error. */
  free(): void {
    if (this.#address === 0) return;
    this.#params = this.params;
    this.#address = 0;
    this.#bridge.free();
  }

  /** {@link free}, for `using`. */
  declare [Symbol.dispose]: () => void;

  static {
    bridgeOf = (other) => {
      if (!(#bridge in Object(other)))
        throw wrongType("the other filter must be a BloomFilter from the same import", other);
      return other.#open();
    };
    this.prototype[dispose] = function (this: BloomFilter) {
      this.free();
    };
  }

  #ask(add: 0 | 1, key: Key): boolean {
    if (this.#isForeign) return this.#askForeign(add, key);
    if (typeof key === "string" && key.length <= MAX_UNITS) {
      return isYes(wasm.ask_text(this.#live(), add, scratch, writeText(key)));
    }
    if (Number.isSafeInteger(key)) return isYes(wasm.ask_number(this.#live(), add, key as number));
    const hash = this.#hasher.key(key);
    return isYes(wasm.ask_hash(this.#live(), add, hash));
  }

  #askForeign(add: 0 | 1, key: Key): boolean {
    (this.#hasher as Digester).leave(key);
    this.#probe(add, 1);
    return answers[0] === 1;
  }

  /** Asks about the hashes in the scratch area, and leaves the answers there. */
  #probe(add: 0 | 1, count: number): void {
    if (this.#isForeign) {
      const error = this.#open().askDigests(add === 1, count);
      if (error) throw error;
    } else if (this.#params.kind === "fixed") {
      wasm.ask_hashes(this.#live(), add, scratch, count);
    } else if (!this.#open().askLayers(add === 1, count)) {
      refuseGrowth();
    }
    refreshViews();
  }

  /** Probes, and gives the new end of `results`. */
  #answer(add: 0 | 1, count: number, results: boolean[], end: number): number {
    this.#probe(add, count);
    const found = answers;
    for (let index = 0; index < count; index++) {
      results[end + index] = BOOLEANS[found[index] as number] as boolean;
    }
    return end + count;
  }

  #live(): number {
    if (this.#address === 0) throw new BloomwireError("InvalidArgument", "the filter was freed");
    return this.#address;
  }

  #open(): Filter {
    this.#live();
    return this.#bridge;
  }
}

function isYes(answer: number): boolean {
  if (answer > 1) refuseGrowth();
  return answer === 1;
}

/** @internal */
export function toStats(values: Float64Array): Stats {
  const [estimatedCount, fillRatio, currentErrorRate, over] = values as unknown as [
    number,
    number,
    number,
    number,
  ];
  return { estimatedCount, fillRatio, currentErrorRate, overCapacity: over === 1 };
}

/** @internal */
export function adopt(bridge: Filter): BloomFilter {
  return new BloomFilter(bridge as unknown as Options);
}

function readStored(length: number, source: Source): BloomFilter {
  start();
  return adopt(Filter.readStored(length, source));
}
