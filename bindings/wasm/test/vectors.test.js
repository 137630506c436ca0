import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { failure, forEachBuild, range, vector } from "./builds.js";

const { keys, cases } = JSON.parse(vector("native.json"));
const hex = (text) => Buffer.from(text, "hex");

function keyOf({ utf16be, integer, bytes }) {
  if (utf16be !== undefined) return hex(utf16be).swap16().toString("utf16le");
  return integer === undefined ? hex(bytes) : BigInt(integer);
}

forEachBuild(({ BloomFilter, Params }, build) => {
  test("a golden file of each kind and scheme answers alike, and is written back", () => {
    const lines = String(vector("golden/false-positives.txt")).trim().split("\n");
    const files = readdirSync(new URL("../../../tests/vectors/golden", import.meta.url));
    assert.equal(lines.length, files.filter((name) => name.endsWith(".bloom")).length);
    for (const [name, listed] of lines.map((line) => line.split(":"))) {
      const bytes = vector(`golden/${name}.bloom`);
      if (build === "small" && !name.startsWith("native")) {
        assert.throws(() => BloomFilter.fromBytes(bytes), failure("Unsupported"), name);
        continue;
      }
      const filter = BloomFilter.fromBytes(bytes);
      const found = filter.hasMany(range(2000)).flatMap((yes, key) => (yes ? [key] : []));
      assert.deepEqual(found, [...range(100), ...(listed.match(/\d+/g) ?? []).map(Number)], name);
      assert.deepEqual(Buffer.from(filter.toBytes()), bytes, name);
    }
  });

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
