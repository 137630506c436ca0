// usage: redis.js INPUTS_FOLDER [CLIENT], under `with_redis`. Prints rows for benches/report.

import assert from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RedisFilter } from "bloomwire";
import * as clients from "../test/clients.js";
import { parse, split } from "./keys.js";
import { nanosecondsSince, Rows } from "./rows.js";

const REPEATS = 3;
/** The mode, the keys in a call and in all, and the calls that add and look up. */
const MODES = [
  ["one", 1, 2000, "addAsync", "hasAsync"],
  ["batch of 100", 100, 20_000, "addManyAsync", "hasManyAsync"],
  ["batch of 1,000", 1000, 30_000, "addManyAsync", "hasManyAsync"],
  ["1M keys", 1e6, 1e6, "updateAsync", "hasManyAsync"],
];

const [folder, clientName = "ioredis"] = process.argv.slice(2);
const read = (name) => parse("urls", readFileSync(join(folder, `urls.${name}.txt`), "utf8"));
const keys = { add: read("added"), lookup: read("probes") };
const client = await clients[clientName]();

async function timeOfKey(send, all, size) {
  const inputs = size === 1 ? all : split(all, size);
  const start = performance.now();
  for (const input of inputs) await send(input);
  return nanosecondsSince(start) / all.length;
}

const rows = new Rows();
for (const [mode, size, total, add, lookup] of MODES) {
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const filter = await RedisFilter.create(client, "bench", { capacity: 1e6 });
    for (const [call, method] of Object.entries({ add, lookup })) {
      const contenders = { bloomwire: (input) => filter[method](input) };
      if (size === 1) contenders["floor: one round trip"] = () => client.ping();
      for (const [name, send] of Object.entries(contenders)) {
        const time = await timeOfKey(send, keys[call].slice(0, total), size);
        rows.record(["Node on Redis", "urls", "1M", call, mode, name], time);
      }
    }
    assert((await filter.hasManyAsync(keys.add.slice(total - 1000, total))).every(Boolean));
    await filter.deleteAsync();
  }
}
console.log(String(rows));
console.log(`# Node on Redis: through ${clientName}, one call at a time`);
clients.close(client);
