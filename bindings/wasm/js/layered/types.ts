import type { Options } from "../types.js";

/** Whether a filter keeps its size and its keys, adds layers as it fills, or forgets old keys. */
export type Kind = "fixed" | "growing" | "window";

export interface GrowingOptions extends Pick<Options, "seed"> {
  /** The false-positive rate that it stays under as it grows. The default is 0.001. */
  errorRate?: number | undefined;
  /** How many keys it starts with room for. The default is 4,096. */
  initialCapacity?: number | bigint | undefined;
}

export interface WindowOptions extends Pick<Options, "errorRate" | "seed"> {
  /** The most distinct keys that are added in any `seconds`. */
  capacity: number | bigint;
  /** A key is found this long after its last add, and is gone by 1.25 times that. The default is 60. */
  seconds?: number | undefined;
}
