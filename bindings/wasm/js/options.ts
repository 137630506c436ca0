// Checks of what callers pass as options.

import { asBytes } from "./bytes.js";
import { BloomwireError, wrongType } from "./error.js";

export function checkOptions(options: unknown, names: string[], example?: string): void {
  // These two are there only so that `params` serve as options.
  const list = (): string => names.filter((name) => !/bits|ceiling/.test(name)).join(", ");
  if (typeof options !== "object" || !options) {
    throw wrongType(
      `the options must be an object such as ${example ?? `{ ${names[0] as string}: 1000 }`}`,
      options,
    );
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown) throw new TypeError(`unknown option ${unknown}: there are ${list()}`);
}

export function optionalNumber(name: string, value: unknown): number | undefined {
  if (value === undefined || typeof value === "number") return value;
  throw wrongType(`${name} must be a number`, value);
}

/** Wasm would wrap or truncate anything else. */
export function unsigned(name: string, value: unknown, bits: number): bigint {
  if (typeof value !== "number" && typeof value !== "bigint") {
    throw wrongType(`${name} must be a number`, value);
  }
  if (value >= 0 && value < 2 ** bits && Number.isInteger(Number(value))) return BigInt(value);
  const message = `${name} must be a whole number, not negative and below 2^${String(bits)}, not ${String(value)}`;
  throw new BloomwireError("InvalidArgument", message);
}

export function checkSeed(seed: unknown): bigint {
  // A rounded seed would silently miss every key.
  if (typeof seed === "number" && seed > Number.MAX_SAFE_INTEGER) {
    throw wrongType("a seed above 2^53-1 must be a bigint", seed);
  }
  return unsigned("seed", seed, 64);
}

/** The one option of a call that has no other. */
export function soleNumber(name: string, options: unknown): number | undefined {
  if (options === undefined) return undefined;
  checkOptions(options, [name], `{ ${name}: 60 }`);
  return optionalNumber(name, (options as Record<string, unknown>)[name]);
}

export function textOrBytes(name: string, value: unknown): Uint8Array {
  const bytes = typeof value === "string" ? new TextEncoder().encode(value) : asBytes(value);
  if (!bytes) throw wrongType(`the ${name} must be a string or bytes`, value);
  return bytes;
}
