import { Guard as Bridge } from "#glue";
import { checkOptions, optionalNumber, soleNumber, textOrBytes, unsigned } from "../options.js";
import { type Send, senderFor } from "../redis/clients.js";
import { drive } from "../redis/drive.js";
import type { RedisClient } from "../redis/types.js";
import { start } from "../wasm.js";
import { type Claim, toClaim } from "./claim.js";
import { digestOf, digestOfParts, leaveAsText, partsOf } from "./digest.js";
import type { ClaimOptions, GuardKey, GuardOptions, LocalGuardOptions } from "./types.js";

/** Stands for the client of a local guard. */
class Limits {
  constructor(
    readonly keys?: number,
    readonly resultBytes?: number,
  ) {}
}

const sendNowhere: Send = () => Promise.reject(new Error("a local guard has no client"));

/**
 * Makes a repeated request take effect once. Unlike a filter it is exact, and a fault always
 * rejects. A promise is truthy, so the calls that give one end in `Async`.
 */
export class Guard {
  readonly #send: Send;
  /** Put off until the first call, since workerd gives no randomness while a module loads. */
  readonly #open: () => Bridge;
  #bridge?: Bridge;

  /** A guard in Redis, shared by all who use the same namespace, in any language. */
  constructor(client: RedisClient, options: GuardOptions = {}) {
    if (client instanceof Limits) {
      this.#send = sendNowhere;
      this.#open = () => Bridge.local(client.keys, client.resultBytes);
    } else {
      this.#send = senderFor(client);
      checkOptions(options, ["namespace"], '{ namespace: "shop" }');
      const { namespace } = options;
      const bytes =
        namespace === undefined ? namespace : new Uint8Array(textOrBytes("namespace", namespace));
      this.#open = () => Bridge.redis(bytes);
    }
    start();
  }

  /** A guard that only this thread sees. At a limit it refuses, and forgets nothing that is live. */
  static local(options: LocalGuardOptions = {}): Guard {
    checkOptions(options, ["maxKeys", "maxResultBytes"]);
    // The widths keep both within Wasm's 4 GiB.
    const limit = (name: keyof LocalGuardOptions, bits: number): number | undefined =>
      options[name] === undefined ? undefined : Number(unsigned(name, options[name], bits));
    const limits = new Limits(limit("maxKeys", 22), limit("maxResultBytes", 31));
    return new Guard(limits as unknown as RedisClient);
  }

  /** `true` for exactly one caller in `ttl` seconds, which is 10 by default. */
  async firstAsync(key: GuardKey, options?: { ttl?: number | undefined }): Promise<boolean> {
    const ttl = soleNumber("ttl", options);
    const bridge = (this.#bridge ??= this.#open());
    const parts = partsOf(key);
    const operation = leaveAsText(parts)
      ? bridge.firstOfPieces(parts.length, ttl)
      : bridge.first(digestOfParts(parts), ttl);
    return await drive(operation, this.#send);
  }

  /** Tries to own `key`. The claim says whether it did, or what it found instead. */
  async claimAsync(key: GuardKey, options: ClaimOptions = {}): Promise<Claim> {
    checkOptions(options, ["lease", "fingerprint"]);
    const lease = optionalNumber("lease", options.lease);
    const fingerprint = options.fingerprint == null ? null : digestOf(options.fingerprint);
    const bridge = (this.#bridge ??= this.#open());
    const found = await drive<Uint8Array>(
      bridge.claim(digestOf(key), fingerprint, lease),
      this.#send,
    );
    return toClaim(found, bridge, this.#send);
  }
}
