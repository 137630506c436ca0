import type { Key } from "../types.js";

/** One key, or several parts whose boundaries count: `["ab", "c"]` is not `["a", "bc"]`. */
export type GuardKey = Key | readonly Key[];

export type ClaimStatus = "acquired" | "in_progress" | "done" | "conflict";

export interface GuardOptions {
  /** What its keys in Redis start with, before a colon. The default is `"bloomwire"`. */
  namespace?: string | Uint8Array | undefined;
}

export interface LocalGuardOptions {
  /** Windows, claims and results together, below 2^22. The default is a million. */
  maxKeys?: number | undefined;
  /** The bytes of all results together, below 2^31. The default is 256 MiB. */
  maxResultBytes?: number | undefined;
}

export interface ClaimOptions {
  /** What the request says. The same key with another fingerprint is a conflict. */
  fingerprint?: GuardKey | null | undefined;
  /** Seconds that the owner has. The default is 30. */
  lease?: number | undefined;
}
