export { BloomwireError, type ErrorCode } from "./error.js";
export { BloomFilter } from "./filter.js";
export { Params } from "./params.js";
export { RedisFilter } from "./redis/filter.js";
export type {
  CreateOptions,
  KeySource,
  PublishOptions,
  RebuildOptions,
  RedisClient,
} from "./redis/types.js";
export type { Bytes, Key, Keys, Options, Stats } from "./types.js";
