/** Whose way a filter has of turning a key into bits. `guava32` is that of Guava's oldest files. */
export type Scheme = "native" | "redisson" | "guava" | "guava32" | "spring_recipe" | "redisbloom";

/** Redisson's default is `kryo5` from 3.19, `marshalling` from 3.13, `fst` from 3.10, else `json`. */
export type Codec = "kryo5" | "marshalling" | "fst" | "json" | "string" | "json3" | "json_bmp";

/** The `T` of Redisson's `RBloomFilter<T>`. */
export type KeyType = "string" | "long" | "int";

/** Guava's standard funnels, and the one of a common Spring recipe that writes a string twice. */
export type Funnel = "utf8" | "utf16" | "long" | "int" | "bytes" | "utf8_twice";

/** What the other library was asked for. */
export interface Sizing {
  /** Its `expectedInsertions`. */
  capacity: number | bigint;
  /** Its `falseProbability` or `fpp`. */
  errorRate: number;
}

/** A wrong codec or key type misses every key, so neither has a default. */
export interface RedissonOptions extends Sizing {
  codec: Codec;
  keyType: KeyType;
}

/** A wrong funnel misses every key, so it has no default. */
export interface FunnelOptions extends Sizing {
  funnel: Funnel;
}

/** A reply of `BF.SCANDUMP`, as ioredis or node-redis gives it. */
export type DumpChunk =
  | readonly [iterator: number | bigint | string, data: Uint8Array | ArrayBufferLike | null]
  | { iterator: number | bigint | string; chunk: Uint8Array | ArrayBufferLike | null };
