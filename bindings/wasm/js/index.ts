export { BloomwireError, type ErrorCode } from "./error.js";
export { BloomFilter } from "./filter.js";
export type {
  Codec,
  DumpChunk,
  Funnel,
  FunnelOptions,
  KeyType,
  RedissonOptions,
  Scheme,
} from "./foreign/types.js";
export { Claim, Guard } from "./guard/index.js";
export type {
  ClaimOptions,
  ClaimStatus,
  GuardKey,
  GuardOptions,
  LocalGuardOptions,
} from "./guard/types.js";
export type { GrowingOptions, Kind, WindowOptions } from "./layered/types.js";
export { Params } from "./params.js";
export { RedisFilter } from "./redis/filter.js";
export type {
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
} from "./redis/types.js";
export type { Bytes, Key, Keys, Options, Stats } from "./types.js";
