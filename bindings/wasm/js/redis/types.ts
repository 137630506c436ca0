import type { Key, Keys, Options } from "../types.js";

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

export interface RebuildOptions extends Pick<PublishOptions, "lease"> {
  /** The default is the present capacity. */
  capacity?: number | bigint | undefined;
  /** The default is the present error rate. */
  errorRate?: number | undefined;
}
