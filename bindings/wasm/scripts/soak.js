// Ten million create-use-free cycles, which must leave the resident memory as it was.

import assert from "node:assert/strict";
import { BloomFilter, Guard, Params } from "bloomwire";

const [MILLION, NOISE] = [1e6, 16 << 20];
const params = new Params({ capacity: 100 });
const keys = ["a", "布😀", 42, Uint8Array.of(0)];
const guard = Guard.local();

async function seldom(filter, key) {
  filter.update(keys);
  for (const other of [BloomFilter.fromBytes(filter.toBytes()), BloomFilter.growing()]) {
    other.addMany(keys);
    assert.ok(other.hasMany(keys).every(Boolean));
    other.free();
  }
  assert.throws(() => BloomFilter.fromBytes(filter.bitmap()), { code: "Format" });
  await (await guard.claimAsync(key)).releaseAsync();
}

const resident = [];
for (let cycle = 1; cycle <= 10 * MILLION; cycle++) {
  const [filter, key] = [new BloomFilter(params), `key ${cycle}`];
  assert.ok(filter.add(key) && filter.has(key));
  if (cycle % 500 === 0) await seldom(filter, key);
  filter.free();
  if (cycle === MILLION || cycle === 10 * MILLION) {
    resident.push(process.memoryUsage.rss());
    console.log(`${(resident.at(-1) / 2 ** 20).toFixed(1)} MiB resident after ${cycle} cycles`);
  }
}
assert.ok(resident[1] - resident[0] < NOISE, "the memory grew");
