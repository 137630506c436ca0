// The parameters of growing filters and windows (see src/layered.rs).

import { planLayered } from "#glue";
import { BloomwireError } from "../error.js";
import { checkOptions, checkSeed, optionalNumber, unsigned } from "../options.js";
import type { Options } from "../types.js";
import { start } from "../wasm.js";
import type { GrowingOptions, WindowOptions } from "./types.js";

const DEFAULT_SECONDS = 60;

/** The same request, as a constructor takes it. */
export function asGrowing(options: GrowingOptions, otherNames: string[] = []): Options {
  const names = ["errorRate", "initialCapacity", "seed", ...otherNames];
  checkOptions(options, names, "{ errorRate: 0.001 }");
  const { initialCapacity, ...rest } = options;
  const capacity =
    initialCapacity === undefined ? undefined : unsigned("initialCapacity", initialCapacity, 64);
  return { ...rest, capacity, kind: "growing" } as Options;
}

/** Likewise. */
export function asWindow(options: WindowOptions, otherNames: string[] = []): Options {
  checkOptions(options, ["capacity", "errorRate", "seconds", "seed", ...otherNames]);
  return { ...options, kind: "window" };
}

export function planLayeredWords(options: Options): BigUint64Array {
  const { kind, seconds, errorRate, seed = 0, layers = 1, bits = 0 } = options;
  const { scheme = "native", codec, keyType, funnel, shards = 1 } = options;
  const { capacity } = options as Partial<Options>;
  if (kind !== "window" && seconds != null) throw new TypeError("only a window has seconds");
  if (kind !== "window" && kind !== "growing") {
    throw new BloomwireError("InvalidArgument", "the kind must be one of: fixed growing window");
  }
  if (scheme !== "native" || (codec ?? keyType ?? funnel) || shards !== 1) {
    const message = "a growing filter or a window has the native scheme and one shard";
    throw new BloomwireError("InvalidArgument", message);
  }
  start();
  return planLayered(
    kind === "window"
      ? optionalNumber("seconds", seconds === undefined ? DEFAULT_SECONDS : seconds)
      : undefined,
    kind === "growing" && capacity === undefined ? capacity : unsigned("capacity", capacity, 64),
    optionalNumber("errorRate", errorRate),
    checkSeed(seed),
    Number(unsigned("layers", layers, 32)),
    unsigned("bits", bits, 64),
  );
}

export function refuseGrowth(): never {
  const message = "Wasm has no room for the filter to grow: it keeps the keys that it has";
  throw new BloomwireError("OutOfMemory", message);
}
