// Growing filters and windows in memory.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BloomFilter, Params } from "bloomwire";
import * as small from "../dist/browser.js";
import { failure, range } from "./builds.js";

const growing = () => BloomFilter.growing({ errorRate: 0.01, initialCapacity: 100, seed: 7 });
const window = (seconds) => BloomFilter.window({ capacity: 5000, errorRate: 1e-6, seconds });
const countIn = (filter, keys) => filter.hasMany(keys).filter(Boolean).length;

/** The filter as it arrives in every other way. */
function copiesOf(filter, context) {
  const folder = mkdtempSync(join(tmpdir(), "bloomwire-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "layered.bloom");
  filter.save(path);
  return [filter.copy(), BloomFilter.fromBytes(filter.toBytes()), BloomFilter.load(path)];
}

test("params have the defaults, and serve as options", () => {
  const facts = ({ params: p }) => [p.kind, p.capacity, p.errorRate, p.seconds, p.ceiling > 1e9];
  assert.deepEqual(facts(BloomFilter.growing()), ["growing", 4096, 0.001, null, true]);
  assert.deepEqual(facts(BloomFilter.window({ capacity: 9 })), ["window", 9, 0.001, 60, false]);
  const grown = growing();
  grown.update(range(5000));
  for (const { params } of [grown, window(0.007), window(3e9 + 0.001)]) {
    assert.deepEqual(new Params(JSON.parse(JSON.stringify(params))), params);
    assert.equal(new BloomFilter(params).params.seconds, params.seconds);
  }
  assert.equal(new BloomFilter(grown.params).params.layers, 1);
  for (const Filter of [BloomFilter, small.BloomFilter]) {
    const { kind, seconds, ceiling } = new Filter({ capacity: 9 }).params;
    assert.deepEqual([kind, seconds, ceiling], ["fixed", null, 9]);
  }
});

test("a filter that grows 50-fold keeps its keys and its rate", () => {
  const filter = growing();
  const first = filter.params;
  for (const key of range(5000)) filter.add(key);
  assert.equal(countIn(filter, range(5000)), 5000);
  assert.ok(
    countIn(
      filter,
      range(50_000, (index) => `other ${index}`),
    ) < 500,
  );
  assert.equal(filter.stats().overCapacity, false);
  filter.free();
  assert.deepEqual([first.layers, filter.params.layers], [1, 4]);
});

for (const [kind, make] of Object.entries({ growing, window: () => window(3600) })) {
  test(`${kind}: every batch answers as its keys do one by one`, () => {
    const keys = range(3000, (index) => index % 2000);
    const single = make();
    const expected = keys.map((key) => single.add(key));
    const batches = [
      () => keys,
      () => keys.values(),
      () => keys.map(String),
      () => keys.map((key) => Buffer.from(String(key))),
      () => Int32Array.from(keys),
      () => BigUint64Array.from(keys, BigInt),
    ];
    for (const batch of batches) {
      const [added, updated] = [make(), make()];
      assert.deepEqual(added.addMany(batch()), expected);
      updated.update(batch());
      assert.equal(countIn(updated, batch()), keys.length);
      assert.ok(keys.every((key) => updated.has(key)));
    }
  });

  test(`${kind}: what needs one bitmap is refused`, () => {
    const filter = make();
    for (const call of [
      () => filter.union(filter),
      () => new BloomFilter({ capacity: 1 }).intersection(filter),
      () => filter.positions("a"),
      () => filter.bitmap(),
      () => BloomFilter.fromBitmap(new Uint8Array(), filter.params, { pad: true }),
    ]) {
      assert.throws(call, failure("Unsupported", /no single bitmap/));
    }
  });

  test(`${kind}: the small build names the full one`, () => {
    for (const call of [
      () => small.BloomFilter[kind]({ errorRate: 0.1 }),
      () => small.BloomFilter.fromBytes(make().toBytes()),
      () => new small.BloomFilter(make().params),
    ]) {
      assert.throws(call, failure("Unsupported", /bloomwire\/full/));
    }
  });
}

test("copies carry on growing", (context) => {
  const filter = growing();
  filter.update(range(1000));
  const copies = copiesOf(filter, context);
  for (const each of [filter, ...copies]) each.update(range(5000));
  for (const copy of copies) assert.deepEqual(copy.toBytes(), filter.toBytes());
});

test("a window keeps, renews and forgets, however it arrived", (context) => {
  let now = 0;
  context.mock.method(performance, "now", () => now);
  const filter = window(60);
  filter.update(["old", "renewed"]);
  const filters = [filter, ...copiesOf(filter, context)];
  now = 59_999;
  for (const each of filters)
    assert.deepEqual([each.has("old"), each.add("renewed")], [true, false]);
  now = 75_001;
  for (const each of filters) assert.deepEqual(each.hasMany(["old", "renewed"]), [false, true]);
});

test("a window goes by the real time since 1970", async (context) => {
  const [brief, long] = [window(0.04), window(60)];
  brief.add("key");
  await sleep(60);
  assert.equal(brief.has("key"), false);
  // Steady time stands still while a machine sleeps.
  const early = performance.timeOrigin - 120_000;
  const { mock } = context.mock.getter(performance, "timeOrigin", () => early);
  long.add("slept");
  mock.restore();
  const now = Date.now();
  context.mock.method(Date, "now", () => now - 120_000);
  long.add("set back");
  assert.deepEqual([long.has("slept"), long.has("set back")], [true, true]);
  context.mock.method(Date, "now", () => now + 120_000);
  assert.equal(long.has("slept"), false);
});

test("bad options are refused", () => {
  for (const seconds of [0, -1, NaN, Infinity]) {
    assert.throws(() => window(seconds), failure("InvalidArgument", /1 millisecond/));
  }
  for (const seconds of ["60", null]) assert.throws(() => window(seconds), TypeError);
  assert.throws(() => BloomFilter.window({}), /capacity must be a number/);
  assert.throws(() => BloomFilter.growing({ capacity: 9 }), /initialCapacity/);
  assert.throws(() => new BloomFilter({ capacity: 9, kind: "fixed", seconds: 5 }), TypeError);
  for (const options of [{ kind: "other" }, { kind: "growing", shards: 2 }]) {
    assert.throws(() => new BloomFilter({ capacity: 9, ...options }), failure("InvalidArgument"));
  }
});
