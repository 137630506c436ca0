// Two instances of the shop, on the Redis of REDIS_PORT and one H2 database, and their shoppers.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

export const urls = [];
const instances = [];
const folder = mkdtempSync(join(tmpdir(), "storefront-"));

async function start(...options) {
  const database = `--spring.datasource.url=jdbc:h2:${folder}/shop;AUTO_SERVER=TRUE`;
  const words = ["-Dh2.bindAddress=127.0.0.1", "@target/java.args", "--server.port=0", database];
  const child = spawn("java", [...words, ...options], { stdio: ["ignore", "pipe", "inherit"] });
  instances.push({ child, exited: once(child, "exit") });
  const log = [];
  const ready = new Promise((resolve, reject) => {
    child.on("exit", () => reject(new Error(`The shop stopped:\n${log.join("\n")}`)));
    createInterface(child.stdout).on("line", (line) => {
      log.push(line);
      if (line.includes(" ERROR ")) console.error(line);
      if (line.startsWith("The shop is at ")) resolve(line.split(" ").at(-1));
    });
  });
  urls.push(await ready);
}

before(async () => {
  await start();
  await start("--spring.sql.init.mode=never");
});

after(async () => {
  for (const { child } of instances) child.kill("SIGKILL");
  await Promise.all(instances.map(({ exited }) => exited));
  rmSync(folder, { recursive: true });
});

export function redis(...words) {
  const server = ["-h", "127.0.0.1", "-p", process.env.REDIS_PORT];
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
