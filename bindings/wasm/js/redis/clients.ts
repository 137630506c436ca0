// An adapter for each client. Clients are known by their methods, so none is imported.

import { wrongType } from "../error.js";

type Word = Buffer | string;

export interface Request {
  byHash: boolean;
  script: string;
  keys: Word[];
  arguments: Word[];
}

/** Runs a script through the client's own call, which adds its key prefix and picks the node. */
export type Send = (request: Request) => Promise<unknown>;

type NodeRedisEval = (
  script: string,
  options: Pick<Request, "keys" | "arguments">,
) => Promise<unknown>;
type IoredisEval = (script: string, keyCount: number, ...words: Word[]) => Promise<unknown>;

interface NodeRedis {
  withTypeMapping(mapping: Record<number, unknown>): NodeRedis;
  eval: NodeRedisEval;
  evalSha: NodeRedisEval;
}

interface Ioredis {
  evalBuffer: IoredisEval;
  evalshaBuffer: IoredisEval;
}

/** node-redis names each type of reply by its first byte in RESP. */
const BULK_STRING = "$".charCodeAt(0);

export function senderFor(client: unknown): Send {
  const has = (name: string): boolean => name in Object(client);
  if (has("isPipeline") || has("execAsPipeline")) {
    throw new TypeError(
      "the client must not be a pipeline or a MULTI, whose replies come too late",
    );
  }
  if (has("evalshaBuffer")) return throughIoredis(client as Ioredis);
  if (has("evalSha") && has("withTypeMapping")) return throughNodeRedis(client as NodeRedis);
  throw wrongType("the client must be from ioredis, or from node-redis 5 or later", client);
}

function throughIoredis(client: Ioredis): Send {
  return ({ byHash, script, keys, arguments: words }) =>
    client[byHash ? "evalshaBuffer" : "evalBuffer"](script, keys.length, ...keys, ...words);
}

function throughNodeRedis(client: NodeRedis): Send {
  // A view of the same connections: the caller's own replies stay as they were.
  const binary = client.withTypeMapping({ [BULK_STRING]: Buffer });
  return (request) => binary[request.byHash ? "evalSha" : "eval"](request.script, request);
}

/** The bytes of a reply, unless the script did not run. */
export function bytesOf(reply: unknown): Uint8Array {
  const isBytes = Buffer.isBuffer(reply);
  // Neither client shows that a bare MULTI was sent on its connection.
  if (reply === "QUEUED" || (isBytes && reply.length === 6 && reply.toString() === "QUEUED")) {
    throw new Error("the client is inside a MULTI, so the script was only queued");
  }
  if (!isBytes) throw wrongType("the client must give the reply as a Buffer", reply);
  return reply;
}
