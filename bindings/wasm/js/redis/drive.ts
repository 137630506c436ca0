// The one loop that takes an operation from step to step (see src/operation.rs).

import { checkRoom, type Operation, type Step } from "#glue";
import { BloomwireError } from "../error.js";
import { type Hasher, NativeHasher } from "../hasher.js";
import { memory, refreshViews } from "../wasm.js";
import { bytesOf, type Request, type Send } from "./clients.js";
import { hashSource } from "./hashes.js";
import type { KeySource } from "./types.js";

/** How long a source that never waits may keep the event loop from other work. */
const TURN_MILLISECONDS = 10;

/** The memory that is always kept free is enough for a reply of this many bytes. */
const SMALL_REPLY = 16 << 10;

const sleep = (milliseconds: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Scripts and their hashes, by their addresses in Wasm's memory. */
const scripts = new Map<number, string>();

function bytesAt(address: number, length: number): Buffer {
  refreshViews();
  return Buffer.from(memory, address, length);
}

/** What the operation needs next, copied out of Wasm's memory. */
class Need implements Step {
  readonly requests: Request[] = [];
  keys?: [hasher: Hasher, count: number];
  pause = 0;
  done = false;
  result: unknown;

  request(byHash: boolean, address: number, length: number): void {
    let script = scripts.get(address);
    if (script === undefined) {
      script = bytesAt(address, length).toString();
      scripts.set(address, script);
    }
    this.requests.push({ byHash, script, keys: [], arguments: [] });
  }

  word(isKey: boolean, isText: boolean, address: number, length: number): void {
    const request = this.requests[this.requests.length - 1] as Request;
    const bytes = bytesAt(address, length);
    const word = isText ? bytes.toString("latin1") : Buffer.from(bytes);
    (isKey ? request.keys : request.arguments).push(word);
  }

  takeKeys(seed: bigint, count: number): void {
    this.keys = [new NativeHasher(seed), count];
  }

  wait(milliseconds: number): void {
    this.pause = milliseconds;
  }

  finish(result: unknown): void {
    this.done = true;
    this.result = result;
  }
}

/** Boxed, since anything can be thrown. */
class Failure {
  constructor(readonly thrown: unknown) {}

  /** Some errors, such as node-redis's timeout, have only their class to say. */
  get text(): string {
    const { message, constructor } = Object(this.thrown) as Error;
    return message || (this.thrown instanceof Error ? constructor.name : String(this.thrown));
  }
}

async function attempt(send: Send, request: Request): Promise<Uint8Array | Failure> {
  try {
    return bytesOf(await send(request));
  } catch (thrown) {
    return new Failure(thrown);
  }
}

function give(operation: Operation, reply: Uint8Array | Failure, failures: Failure[]): void {
  if (reply instanceof Failure) {
    failures.push(reply);
    operation.giveError(reply.text);
  } else {
    // Eight bytes, with core's copies of them, need no more of Wasm's memory than a key of a batch.
    if (reply.length > SMALL_REPLY) checkRoom(reply.length >>> 3);
    operation.giveReply(reply);
  }
}

/** Runs `operation` to its end, and frees it. */
export async function drive<Result>(
  operation: Operation,
  send: Send,
  source?: KeySource,
): Promise<Result> {
  const failures: Failure[] = [];
  let sourceFailure: Failure | undefined;
  let chunks: AsyncGenerator<BigUint64Array, void> | undefined;
  let turnEnd = 0;
  try {
    for (;;) {
      const need = new Need();
      operation.resume(need);
      if (need.done) return need.result as Result;
      if (need.requests.length === 1) {
        // The usual case, which is spared the promises of the next.
        let reply: Uint8Array | Failure;
        try {
          reply = bytesOf(await send(need.requests[0] as Request));
        } catch (thrown) {
          reply = new Failure(thrown);
        }
        give(operation, reply, failures);
      } else if (need.requests.length) {
        for (const reply of await Promise.all(need.requests.map((each) => attempt(send, each)))) {
          give(operation, reply, failures);
        }
      } else if (need.keys) {
        if (performance.now() > turnEnd) {
          await sleep(0);
          turnEnd = performance.now() + TURN_MILLISECONDS;
        }
        chunks ??= hashSource(source as KeySource, ...need.keys);
        try {
          const { done, value } = await chunks.next();
          if (done) operation.endSource(false);
          else operation.giveHashes(value);
        } catch (thrown) {
          sourceFailure = new Failure(thrown);
          operation.endSource(true);
        }
      } else {
        await sleep(need.pause);
      }
    }
  } catch (error) {
    throw sourceFailure ? sourceFailure.thrown : withCause(error, failures);
  } finally {
    operation.free();
    // Closes a source that was left half read. Its own error would hide why it was left.
    if (chunks) await chunks.return().catch(() => undefined);
  }
}

/** Operations get over some failures, such as NOSCRIPT, so the cause is the one that is quoted. */
function withCause(error: unknown, failures: Failure[]): unknown {
  if (!(error instanceof BloomwireError)) return error;
  const failure = failures.find(({ text }) =>
    error.code === "RedisForeign" ? text.includes("WRONGTYPE") : error.message.endsWith(text),
  );
  return failure ? new BloomwireError(error.code, error.message, { cause: failure.thrown }) : error;
}
