/** The class of a {@link BloomwireError}. */
export type ErrorCode =
  | "InvalidArgument"
  | "OutOfMemory"
  | "Incompatible"
  | "Format"
  | "Unsupported"
  | "ReadOnly"
  | "Io"
  | "ClaimLost"
  | "RedisMissing"
  | "RedisReplaced"
  | "RedisForeign"
  | "RedisBusy"
  | "RedisFull"
  | "RedisReplica"
  | "RedisDenied"
  | "RedisFailed";

/** Why a call failed. A value of the wrong type gives a `TypeError` instead. */
export class BloomwireError extends Error {
  override readonly name = "BloomwireError";
  readonly code: ErrorCode;
  /** The HTTP status, if a server refused `BloomFilter.fetch`. */
  declare status?: number;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** @internal */
export function wrongType(expected: string, found: unknown): TypeError {
  const name =
    typeof found === "number" || found == null
      ? String(found)
      : typeof found === "object"
        ? Object.prototype.toString.call(found).slice(8, -1)
        : typeof found;
  return new TypeError(`${expected}, not ${name}`);
}

/** @internal */
export function ioError(action: string, cause: unknown): BloomwireError {
  if (cause instanceof BloomwireError) return cause;
  return new BloomwireError("Io", `cannot ${action}: ${(cause as Error).message}`, { cause });
}
