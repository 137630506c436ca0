// A Redis of a test's own, and a relay in front of it that can lose a reply.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** Clients connect to `socket`, the relay's, which stays the same through restarts. */
export async function relayedRedis() {
  const folder = mkdtempSync(join(tmpdir(), "bloomwire-"));
  const path = join(folder, "socket");
  let server;
  let scriptsToPass = Infinity;

  async function start() {
    const words = ["--port", "0", "--unixsocket", path, "--dir", folder, "--save", ""];
    server = spawn("redis-server", words, { stdio: ["ignore", "pipe", "inherit"] });
    for await (const line of createInterface(server.stdout)) {
      if (/ready to accept/i.test(line)) return void server.stdout.resume();
    }
    throw new Error("redis-server did not start");
  }

  async function kill() {
    server.kill("SIGKILL");
    await once(server, "exit");
  }

  const relay = createServer({ noDelay: true }, (client) => {
    const redis = connect(path);
    const drop = () => [client, redis].forEach((socket) => socket.destroy());
    for (const socket of [client, redis]) socket.on("error", drop).on("close", drop);
    let isDoomed = false;
    client.on("data", (bytes) => {
      if (/\r\nevalsha\r\n/i.test(bytes.toString("latin1")) && scriptsToPass-- === 0)
        isDoomed = true;
      redis.write(bytes);
    });
    redis.on("data", (bytes) => (isDoomed ? drop() : client.write(bytes)));
  });
  await Promise.all([start(), once(relay.listen(0, "127.0.0.1"), "listening")]);

  return {
    socket: { host: "127.0.0.1", port: relay.address().port },
    /** After `count` writes of scripts, Redis runs the next but the connection drops in place of its reply. */
    loseReplyAfter: (count) => void (scriptsToPass = count),
    /** Says whether that has happened, and calls it off if not. */
    wasLost() {
      const wasLost = scriptsToPass < 0;
      scriptsToPass = Infinity;
      return wasLost;
    },
    /** It comes back with what it last saved. */
    restart: () => kill().then(start),
    async stop() {
      relay.close();
      await kill();
      rmSync(folder, { recursive: true });
    },
  };
}
