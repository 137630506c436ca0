import type { Guard as Bridge, Operation } from "#glue";
import { sourceOf } from "../bytes.js";
import { BloomwireError } from "../error.js";
import { soleNumber, textOrBytes } from "../options.js";
import type { Send } from "../redis/clients.js";
import { drive } from "../redis/drive.js";
import type { Bytes } from "../types.js";
import type { ClaimStatus } from "./types.js";

declare global {
  // So that the types need no particular `lib`.
  interface SymbolConstructor {
    readonly asyncDispose: unique symbol;
  }
}

/** Where the runtime has no `Symbol.asyncDispose`, compilers of `await using` look for this one. */
const asyncDispose: typeof Symbol.asyncDispose =
  Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");

/** In the order of src/guard.rs. */
const STATUSES: ClaimStatus[] = ["acquired", "in_progress", "done", "conflict"];

/** @internal */
export let toClaim: (found: Uint8Array, bridge: Bridge, send: Send) => Claim;

/** What a caller found when it claimed a key. Like any object it is truthy: test `acquired`. */
export class Claim {
  readonly status: ClaimStatus;
  readonly #payload: Uint8Array;
  readonly #bridge: Bridge;
  readonly #send: Send;
  /** Whether leaving the scope has something to release. */
  #isHeld: boolean;

  private constructor(found: unknown, bridge: Bridge, send: Send) {
    if (!(found instanceof Uint8Array)) throw new TypeError("a Claim comes from claimAsync");
    this.status = STATUSES[found[0] as number] as ClaimStatus;
    this.#payload = found.slice(1);
    this.#bridge = bridge;
    this.#send = send;
    this.#isHeld = this.acquired;
  }

  /** This caller got the key, until it completes or releases it or its lease ends. */
  get acquired(): boolean {
    return this.status === "acquired";
  }

  /** Another caller owns the key. */
  get inProgress(): boolean {
    return this.status === "in_progress";
  }

  /** An owner has completed it, with {@link result}. */
  get done(): boolean {
    return this.status === "done";
  }

  /** The key is owned or done under another fingerprint. */
  get conflict(): boolean {
    return this.status === "conflict";
  }

  /** What the owner stored if the status is `"done"`, and otherwise `null`. */
  get result(): Uint8Array | null {
    return this.done ? this.#payload : null;
  }

  /** Makes the lease end `lease` seconds from now, which is 30 by default. */
  async extendAsync(options?: { lease?: number | undefined }): Promise<void> {
    const lease = soleNumber("lease", options);
    await this.#asOwner((ticket) => this.#bridge.extend(ticket, lease));
  }

  /** Ends the claim, and gives `result` to later callers for `ttl` seconds, or 24 hours. */
  async completeAsync(
    result: string | Bytes = "",
    options?: { ttl?: number | undefined },
  ): Promise<void> {
    const ttl = soleNumber("ttl", options);
    const source = sourceOf(textOrBytes("result", result));
    await this.#asOwner((ticket) => this.#bridge.complete(ticket, ...source, ttl));
    this.#isHeld = false;
  }

  /** Ends the claim, so that the next caller acquires the key. */
  async releaseAsync(): Promise<void> {
    await this.#asOwner((ticket) => this.#bridge.release(ticket));
    this.#isHeld = false;
  }

  /** For `await using`: releases a claim that is still held, and leaves any other alone. */
  declare [Symbol.asyncDispose]: () => Promise<void>;

  static {
    toClaim = (...parts) => new this(...parts);
    this.prototype[asyncDispose] = async function (this: Claim) {
      if (this.#isHeld) await this.releaseAsync();
    };
  }

  async #asOwner(begin: (ticket: Uint8Array) => Operation): Promise<void> {
    if (!this.acquired) {
      const message = `the claim was never this caller's: its status is ${this.status}`;
      throw new BloomwireError("ClaimLost", message);
    }
    try {
      await drive(begin(this.#payload), this.#send);
    } catch (error) {
      if (error instanceof BloomwireError && error.code === "ClaimLost") this.#isHeld = false;
      throw error;
    }
  }
}
