import type { Codec, Funnel, KeyType, RedissonOptions, Sizing } from "../foreign/types.js";
import type { GrowingOptions, WindowOptions } from "../layered/types.js";
import type { Key, Keys, Options } from "../types.js";

/** A key in Redis. Some Java serializers write binary ones. */
export type RedisName = string | Uint8Array;

/** A client, cluster, pool or sentinel of node-redis 5 or later, or a client or cluster of ioredis. */
export type RedisClient =
  { evalSha: unknown; withTypeMapping: unknown } | { evalsha: unknown; status: string };

/** Gives all the keys. It is called only once other callers' adds are being captured. */
export type KeySource = () => Keys | AsyncIterable<Key> | PromiseLike<Keys | AsyncIterable<Key>>;

export interface PublishOptions {
  /** Seconds until the filter expires. Without it a new one never does, and an old one keeps its TTL. */
  ttl?: number | undefined;
  /** Seconds that the call may go without progress, and so that a dead one blocks the next. */
  lease?: number | undefined;
}

export interface CreateOptions extends Options, PublishOptions {
  /** Fills a new filter before anyone can see it. It is not called if the filter exists. */
  source?: KeySource | undefined;
}

export interface CreateGrowingOptions
  extends GrowingOptions, Pick<CreateOptions, "ttl" | "source"> {}

export interface CreateWindowOptions extends WindowOptions, Pick<CreateOptions, "ttl"> {}

export interface RebuildOptions extends Pick<PublishOptions, "lease"> {
  /** The default is the present capacity. */
  capacity?: number | bigint | undefined;
  /** The default is the present error rate. */
  errorRate?: number | undefined;
}

/** What tells a foreign filter's encoding, and a new filter from a lost one. */
export interface Evidence {
  /** A key that was added. It tells what the other options leave out, or confirms them. */
  knownMember?: Key | undefined;
  /** Several such keys, for a filter so full that one leaves doubt. */
  knownMembers?: Keys | undefined;
  /** Accepts a filter with no bitmap, which is either new or evicted. */
  allowEmpty?: boolean | undefined;
}

export interface OpenRedissonOptions extends Evidence {
  codec?: Codec | undefined;
  keyType?: KeyType | undefined;
}

export interface OpenSpringRecipeOptions extends Sizing, Evidence {
  funnel?: Funnel | undefined;
}

export interface CreateRedissonOptions
  extends RedissonOptions, Pick<PublishOptions, "ttl">, Pick<Evidence, "allowEmpty"> {}
