// usage: redis.js INPUTS_FOLDER [CLIENT], under `with_redis`. Prints rows for benches/report.py.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RedisFilter } from "bloomwire";
import * as clients from "../test/clients.js";
import { parse } from "./measure.js";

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

async function timeOfKey(filter, method, all, size) {
  const inputs =
    size === 1
      ? all
      : Array.from({ length: all.length / size }, (_, at) => all.slice(at * size, (at + 1) * size));
  const start = performance.now();
  for (const input of inputs) await filter[method](input);
  return ((performance.now() - start) * 1e6) / all.length;
}

for (const [mode, size, total, add, lookup] of MODES) {
  const best = { add: Infinity, lookup: Infinity };
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const filter = await RedisFilter.create(client, "bench", { capacity: 1e6 });
    for (const [call, method] of Object.entries({ add, lookup })) {
      best[call] = Math.min(
        best[call],
        await timeOfKey(filter, method, keys[call].slice(0, total), size),
      );
    }
    await filter.deleteAsync();
  }
  for (const [call, time] of Object.entries(best)) {
    console.log(
      ["Node on Redis", "urls", "1M", call, mode, "bloomwire", time.toFixed(2)].join("\t"),
    );
  }
}
console.log(`# Node on Redis: through ${clientName}, one call at a time`);
clients.close(client);
