import type { Codec, Funnel, KeyType, Scheme } from "./foreign/types.js";
import type { Kind } from "./layered/types.js";

/** A `Uint8Array` (so also a `Buffer`), another view of single bytes, or a whole buffer. */
export type Bytes = Uint8Array | Uint8ClampedArray | Int8Array | DataView | ArrayBufferLike;

/** Text, bytes or an integer. `42`, `42n`, `"42"` and the UTF-8 of `"42"` are one key. */
export type Key = string | number | bigint | Bytes;

/** Any iterable of keys, or a typed array of integers of 16 bits or more. Not a lone key. */
export type Keys = Iterable<Key> & object;

/** What to size a filter for. */
export interface Options {
  /** How many distinct keys it should hold. It takes more, but its error rate then rises. */
  capacity: number | bigint;
  /** The false-positive rate at that capacity. The default is 0.001. */
  errorRate?: number | undefined;
  /** Another seed gives other false positives. The default is 0. */
  seed?: number | bigint | undefined;
  /** Parts of the bitmap. The default is the fewest that each fit in a Redis value. */
  shards?: number | undefined;
  /** With `rounds`, a shape that was planned elsewhere, which `capacity` then only labels. */
  blocks?: number | undefined;
  /** Given only with `blocks`. */
  rounds?: number | undefined;
  /** The default is `fixed`. The others size their own layers, and ignore `blocks` and `rounds`. */
  kind?: Kind | undefined;
  /** Only for a window. */
  seconds?: number | null | undefined;
  /** Another library's way of placing keys. The default is `native`. */
  scheme?: Scheme | undefined;
  /** Only for Redisson's scheme, which needs it. */
  codec?: Codec | null | undefined;
  /** Only for Redisson's scheme, which needs it. */
  keyType?: KeyType | null | undefined;
  /** Only for the schemes of Guava and the Spring recipe, which need it. */
  funnel?: Funnel | null | undefined;
  /** With `hashes`, the size of a foreign filter that was planned elsewhere. */
  bits?: number | undefined;
  /** Given only with `bits`. */
  hashes?: number | undefined;
  /** Given only with `bits`. */
  layers?: number | undefined;
}

/** How full a filter is. Every number is finite, even with every bit set. */
export interface Stats {
  /** About how many distinct keys were added. */
  estimatedCount: number;
  /** The share of bits that are set, from 0 to 1. */
  fillRatio: number;
  /** The chance that a key that was never added is found now. */
  currentErrorRate: number;
  /** Whether it holds more keys than it was sized for, by more than chance can explain. */
  overCapacity: boolean;
}
