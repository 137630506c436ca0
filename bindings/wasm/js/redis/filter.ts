import { checkRoom, type Filter, type Operation, Remote } from "#glue";
import { wrongType } from "../error.js";
import { adopt, type BloomFilter, bridgeOf, toStats } from "../filter.js";
import { type Hasher, hashOne } from "../hasher.js";
import { asGrowing, asWindow } from "../layered/index.js";
import { checkOptions, optionalNumber, textOrBytes, unsigned } from "../options.js";
import { hasherFor, Params, planWords } from "../params.js";
import type { Key, Keys, Stats } from "../types.js";
import { start } from "../wasm.js";
import { type Send, senderFor } from "./clients.js";
import { drive } from "./drive.js";
import { createRedisson, openRedisson, openSpringRecipe } from "./foreign.js";
import { checkSource, hashBatch } from "./hashes.js";
import type {
  CreateGrowingOptions,
  CreateOptions,
  CreateRedissonOptions,
  CreateWindowOptions,
  KeySource,
  OpenRedissonOptions,
  OpenSpringRecipeOptions,
  PublishOptions,
  RebuildOptions,
  RedisClient,
  RedisName,
} from "./types.js";

/**
 * A filter that lives in Redis, and is reached through your own client. A fault always rejects,
 * and never reads as "absent". A promise is truthy, so the calls that give one end in `Async`.
 */
export class RedisFilter {
  /** The name that it was opened by, without the client's key prefix. */
  readonly name: RedisName;
  readonly #remote: Remote;
  readonly #send: Send;
  readonly #hasher: Hasher;

  private constructor(remote: unknown, send: Send, name: RedisName) {
    if (!(remote instanceof Remote)) {
      throw new TypeError("a RedisFilter comes from RedisFilter.create, open or publish");
    }
    this.name = name;
    this.#remote = remote;
    this.#send = send;
    this.#hasher = hasherFor(remote.params());
  }

  /** Makes the filter, or opens it if `name` has one, whatever its parameters. Safe to race. */
  static async create(
    client: RedisClient,
    name: RedisName,
    options: CreateOptions,
  ): Promise<RedisFilter> {
    const words = planWords(options, ["ttl", "lease", "source"]);
    const { source } = options;
    if (source !== undefined) checkSource(source);
    const begin = (key: Uint8Array): Operation =>
      Remote.create(key, words, ...times(options), source !== undefined);
    return new RedisFilter(...(await connect(client, name, begin, source)));
  }

  /** Makes a filter that adds layers as it fills, or opens the one that `name` has. */
  static async createGrowing(
    client: RedisClient,
    name: RedisName,
    options: CreateGrowingOptions = {},
  ): Promise<RedisFilter> {
    return RedisFilter.create(client, name, asGrowing(options, ["ttl", "source"]));
  }

  /** Makes a window that goes by the server's clock, or opens the one of that length there. */
  static async createWindow(
    client: RedisClient,
    name: RedisName,
    options: CreateWindowOptions,
  ): Promise<RedisFilter> {
    return RedisFilter.create(client, name, asWindow(options, ["ttl"]));
  }

  /** Opens a filter that must exist. */
  static async open(client: RedisClient, name: RedisName): Promise<RedisFilter> {
    return new RedisFilter(...(await connect(client, name, (key) => Remote.open(key))));
  }

  /** Makes a filter that Redisson takes for its own, or opens the one there, whatever its size. */
  static async createRedisson(
    client: RedisClient,
    name: RedisName,
    options: CreateRedissonOptions,
  ): Promise<RedisFilter> {
    return new RedisFilter(...(await connect(client, name, (key) => createRedisson(key, options))));
  }

  /** Opens Redisson's `RBloomFilter`, by its codec and key type or by a known member. */
  static async openRedisson(
    client: RedisClient,
    name: RedisName,
    options: OpenRedissonOptions,
  ): Promise<RedisFilter> {
    return new RedisFilter(...(await connect(client, name, (key) => openRedisson(key, options))));
  }

  /** Opens a bitmap of the Spring `BloomFilterHelper` recipe, by the numbers that it was given. */
  static async openSpringRecipe(
    client: RedisClient,
    name: RedisName,
    options: OpenSpringRecipeOptions,
  ): Promise<RedisFilter> {
    return new RedisFilter(
      ...(await connect(client, name, (key) => openSpringRecipe(key, options))),
    );
  }

  /** Makes `filter`, as it is now, the contents of `name`. Handles that are open follow. */
  static async publish(
    client: RedisClient,
    name: RedisName,
    filter: BloomFilter,
    options: PublishOptions = {},
  ): Promise<RedisFilter> {
    checkOptions(options, ["ttl", "lease"]);
    const [ttl, lease] = times(options);
    const begin = (key: Uint8Array): Operation => Remote.publish(key, bridgeOf(filter), ttl, lease);
    return new RedisFilter(...(await connect(client, name, begin)));
  }

  /** The parameters as last seen. Only the scheme, seed and shards are fixed for the filter's life. */
  get params(): Params {
    return new Params(this.#remote.params());
  }

  /** The `SETBIT` offsets of `key` in the whole bitmap, by {@link params}. */
  positions(key: Key): number[] {
    return this.params.positions(key);
  }

  /** Adds `key`, and says whether it is new. Of callers adding one key, at most one is told so. */
  async addAsync(key: Key): Promise<boolean> {
    return await drive(this.#remote.addMany(this.#hashOne(key)), this.#send);
  }

  /** `false` if `key` was never added; `true` if it was, or on a false positive. */
  async hasAsync(key: Key): Promise<boolean> {
    return await drive(this.#remote.hasMany(this.#hashOne(key)), this.#send);
  }

  /** Adds all the keys, in the fastest way. If one is bad, none is sent. */
  async updateAsync(keys: Keys): Promise<void> {
    await drive(this.#remote.update(hashBatch(keys, this.#hasher)), this.#send);
  }

  /** Adds each key in order, and says which were new. If one is bad, none is sent. */
  async addManyAsync(keys: Keys): Promise<boolean[]> {
    return toBooleans(await drive(this.#remote.addMany(hashBatch(keys, this.#hasher)), this.#send));
  }

  /** {@link hasAsync} for each key, in order. */
  async hasManyAsync(keys: Keys): Promise<boolean[]> {
    return toBooleans(await drive(this.#remote.hasMany(hashBatch(keys, this.#hasher)), this.#send));
  }

  /** How full the filter is. The server counts the bits. */
  async statsAsync(): Promise<Stats> {
    return toStats(await drive(this.#remote.stats(), this.#send));
  }

  /** A copy in memory, with at least every key that was added before the call. */
  async snapshotAsync(): Promise<BloomFilter> {
    return adopt(await drive<Filter>(this.#remote.snapshot(), this.#send));
  }

  /** Adds all the keys that `filter` has now. It must have the same shape. */
  async mergeAsync(filter: BloomFilter): Promise<void> {
    await drive(this.#remote.merge(bridgeOf(filter)), this.#send);
  }

  /** Replaces the contents by the keys of `source`, and by those that anyone adds meanwhile. */
  async rebuildAsync(source: KeySource, options: RebuildOptions = {}): Promise<void> {
    checkSource(source);
    checkOptions(options, ["capacity", "errorRate", "lease"]);
    const { capacity, errorRate, lease } = options;
    const operation = this.#remote.rebuild(
      capacity === undefined ? capacity : unsigned("capacity", capacity, 64),
      optionalNumber("errorRate", errorRate),
      optionalNumber("lease", lease),
    );
    await drive(operation, this.#send, source);
  }

  /** The seconds until the filter expires, or `null` if it never does. */
  async ttlAsync(): Promise<number | null> {
    return drive(this.#remote.ttl(), this.#send);
  }

  /** Makes the filter expire after `seconds`, or with `null` never. */
  async expireAsync(seconds: number | null): Promise<void> {
    if (seconds !== null && typeof seconds !== "number") {
      throw wrongType("the seconds must be a number, or null for never", seconds);
    }
    await drive(this.#remote.expire(seconds), this.#send);
  }

  /** Deletes whatever is left of the filter, and no other that has taken its name. */
  async deleteAsync(): Promise<void> {
    await drive(this.#remote.delete(), this.#send);
  }

  #hashOne(key: Key): BigUint64Array {
    checkRoom(1);
    return hashOne(key, this.#hasher);
  }
}

/** Checks the client and the name, and gives what the operation that `begin` makes ends in. */
async function connect(
  client: RedisClient,
  name: RedisName,
  begin: (name: Uint8Array) => Operation,
  source?: KeySource,
): Promise<[remote: unknown, send: Send, name: RedisName]> {
  const send = senderFor(client);
  const bytes = textOrBytes("name", name);
  const kept = typeof name === "string" ? name : Buffer.from(bytes);
  start();
  return [await drive(begin(bytes), send, source), send, kept];
}

function times({ ttl, lease }: PublishOptions): [number | undefined, number | undefined] {
  return [optionalNumber("ttl", ttl), optionalNumber("lease", lease)];
}

/** A lone answer comes as a boolean. */
function toBooleans(answers: Uint8Array | boolean): boolean[] {
  if (typeof answers === "boolean") return [answers];
  const results = new Array<boolean>(answers.length);
  for (let index = 0; index < answers.length; index++) results[index] = answers[index] === 1;
  return results;
}
