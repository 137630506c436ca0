import assert from "node:assert/strict";
import { test } from "node:test";
import { failure, forEachBuild, vector } from "./builds.js";

const { keys, cases } = JSON.parse(vector("native.json"));
const hex = (text) => Buffer.from(text, "hex");

function keyOf({ utf16be, integer, bytes }) {
  if (utf16be !== undefined) return hex(utf16be).swap16().toString("utf16le");
  return integer === undefined ? hex(bytes) : BigInt(integer);
}

forEachBuild(({ BloomFilter, Params }) => {
  test("positions and bitmaps", () => {
    for (const { positions, bitmap, seed, ...shape } of cases) {
      const params = new Params({ ...shape, seed: BigInt(seed), capacity: 1 });
      assert.deepEqual(
        keys.map((key) => params.positions(keyOf(key))),
        positions,
      );
      assert.deepEqual(
        keys.map((key) => params.positions(hex(key.hashed))),
        positions,
      );
      if (bitmap === null) continue;
      const [single, batch] = [new BloomFilter(params), new BloomFilter(params)];
      for (const key of keys) single.add(keyOf(key));
      batch.update(keys.map(keyOf));
      assert.deepEqual(Buffer.from(single.bitmap()), hex(bitmap));
      assert.ok(batch.equals(single));
    }
  });

  test("sizing", () => {
    for (const { capacity, error_rate, shards, shape } of JSON.parse(vector("sizing.json"))) {
      const plan = () =>
        new Params({
          capacity: BigInt(capacity),
          errorRate: Number(error_rate),
          shards: shards ?? undefined,
        });
      if (shape === null) assert.throws(plan, failure("InvalidArgument"));
      else assert.deepEqual({ ...plan() }, { ...plan(), ...shape });
    }
  });

  test("the golden file is read and written", () => {
    const members = ["hello", "布隆过滤器", 42, ""];
    const filter = new BloomFilter({ capacity: 100, errorRate: 1e-6, shards: 2, seed: 7 });
    filter.update(members);
    assert.deepEqual(Buffer.from(filter.toBytes()), vector("golden.bloom"));
    const read = BloomFilter.fromBytes(vector("golden.bloom"));
    assert.deepEqual(read.params, filter.params);
    assert.deepEqual(read.hasMany([...members, "other"]), [true, true, true, true, false]);
  });
});
