export { BloomwireError, type ErrorCode } from "./error.js";
export { BloomFilter } from "./filter.js";
export { Params } from "./params.js";
export type { Bytes, Key, Keys, Options, Stats } from "./types.js";
