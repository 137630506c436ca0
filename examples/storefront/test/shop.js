// Two instances of the shop, on one Redis and one H2 database, and their shoppers.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

export const urls = [];
const folder = mkdtempSync(join(tmpdir(), "storefront-"));
const stops = new Set();
let redisPort, killRedis;

/** Waits for a line with `sign` in it, and gives that and a way to kill the program's group. */
async function start(sign, [program, ...words], options) {
  const stdio = ["ignore", "pipe", "inherit"];
  const child = spawn(program, words, { stdio, detached: true, ...options });
  const closed = once(child, "close");
  const stop = async () => {
    if (stops.delete(stop)) process.kill(-child.pid, "SIGKILL");
    await closed;
  };
  stops.add(stop);
  const log = [];
  return new Promise((resolve, reject) => {
    child.on("exit", () => {
      stops.delete(stop);
      reject(new Error(`${program} stopped:\n${log.join("\n")}`));
    });
    createInterface(child.stdout).on("line", (line) => {
      log.push(line);
      if (line.includes(" ERROR ")) console.error(line);
      if (line.includes(sign)) resolve({ line, stop });
    });
  });
}

async function startRedis() {
  const words = ["redis-server", "--bind", "127.0.0.1", "--port", redisPort, "--save", ""];
  killRedis = (await start("Ready to accept", words, { cwd: folder })).stop;
}

/** Redis comes back with what it held at the last SAVE. */
export async function crashRedis(meanwhile) {
  await killRedis();
  await meanwhile().finally(startRedis);
}

async function startShop(words, cwd) {
  const env = {
    ...process.env,
    TMPDIR: folder,
    JDK_JAVA_OPTIONS: "-Dh2.bindAddress=127.0.0.1",
    SERVER_PORT: "0",
    SPRING_DATA_REDIS_PORT: redisPort,
    SPRING_DATASOURCE_URL: `jdbc:h2:${folder}/shop;AUTO_SERVER=TRUE`,
  };
  urls.push((await start("The shop is at ", words, { cwd, env })).line.split(" ").at(-1));
}

const stopAll = () => Promise.all([...stops].map((stop) => stop()));

before(async () => {
  const free = createServer().listen(0, "127.0.0.1");
  await once(free, "listening");
  redisPort = String(free.address().port);
  await once(free.close(), "close");
  await startRedis();
  // The first instance is the README's command.
  await startShop(["bash", process.env.SAMPLE], process.env.ROOT);
  await startShop(["java", "@target/java.args", "--spring.sql.init.mode=never"]);
});

after(async () => {
  await stopAll();
  rmSync(folder, { recursive: true });
});

// A signal to our own group does not reach theirs.
for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => stopAll().then(() => process.exit(1)));

export function redis(...words) {
  const server = ["-h", "127.0.0.1", "-p", redisPort];
  return execFileSync("redis-cli", [...server, ...words], { encoding: "utf8" }).trim();
}

export const range = (count, from = 0) => Array.from({ length: count }, (_, at) => from + at);
export const together = (count, call) => Promise.all(range(count).map(call));
export const countOf = (replies, status) => replies.filter((one) => one.status === status).length;

export async function eventually(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 400, `never true: ${holds}`);
    await sleep(50);
  }
}

/** Sends each request to the other instance than the last, unless it is given one. */
export class Visitor {
  cookie = "";
  turn = 0;

  constructor(instance) {
    this.instance = instance;
  }

  async send(method, path, body, headers) {
    const response = await fetch(`${urls[this.instance ?? this.turn++ % 2]}api/${path}`, {
      method,
      headers: { "Content-Type": "application/json", Cookie: this.cookie, ...headers },
      body: JSON.stringify(body),
    });
    this.cookie = response.headers.get("Set-Cookie")?.split(";")[0] ?? this.cookie;
    return { status: response.status, headers: response.headers, body: await response.json() };
  }

  async status(...request) {
    return (await this.send(...request)).status;
  }

  async ok(...request) {
    const { status, body } = await this.send(...request);
    assert.ok(status < 300, `${request[0]} ${request[1]}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  get(path) {
    return this.ok("GET", path);
  }

  buy(items, key = randomUUID()) {
    return this.send("POST", "orders", { items }, { "Idempotency-Key": key });
  }

  async askForCode() {
    return (await this.ok("POST", "codes", { email: `${randomUUID()}@example.com` })).code;
  }
}

export async function shopper(name = "Wren") {
  const visitor = new Visitor();
  return Object.assign(visitor, await visitor.ok("POST", "shoppers", { name }));
}

export async function sell(name, stock = 10) {
  const seller = await shopper("Seller");
  await seller.ok("POST", "codes/check", { code: await seller.askForCode() });
  return (await seller.ok("POST", "products", { name, cents: 500, stock })).id;
}

export const stockOf = async (id) =>
  (await new Visitor().get("shelf")).find((product) => product.id === id).stock;

export async function filterIsBack() {
  const statuses = await together(2, (at) => new Visitor(at).get("status"));
  return statuses.every(({ errorRate }) => errorRate !== null);
}
