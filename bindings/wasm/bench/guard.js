// usage: guard.js [CLIENT], under `with_redis`. Prints rows for benches/report.

import { randomUUID } from "node:crypto";
import { Guard } from "bloomwire";
import * as clients from "../test/clients.js";
import { nanosecondsSince, Rows } from "./rows.js";

const CALLS = 200;
const MILLISECONDS = 2500;

const [clientName = "ioredis"] = process.argv.slice(2);
const client = await clients[clientName]();
const guard = new Guard(client);
const contenders = {
  bloomwire: (key) => guard.firstAsync(key),
  "floor: SET NX PX": clientName.startsWith("ioredis")
    ? (key) => client.set(key, "0123456789abcdef", "PX", 10_000, "NX")
    : (key) => client.set(key, "0123456789abcdef", { NX: true, PX: 10_000 }),
};

const rows = new Rows();
for (const end = performance.now() + MILLISECONDS; performance.now() < end;) {
  for (const [name, first] of Object.entries(contenders)) {
    const keys = JSON.parse(JSON.stringify(Array.from({ length: CALLS }, () => randomUUID())));
    const start = performance.now();
    for (const key of keys) await first(key);
    rows.record(
      ["Node guard", "uuids", "-", "first", "one", name],
      nanosecondsSince(start) / CALLS,
    );
  }
}
console.log(String(rows));
console.log(`# Node guard: through ${clientName}, one call at a time`);
clients.close(client);
