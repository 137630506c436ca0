import assert from "node:assert/strict";
import { test } from "node:test";
import { failure, forEachBuild, range, vector } from "./builds.js";

const count = (answers) => answers.filter(Boolean).length;

forEachBuild(({ BloomFilter, BloomwireError }, build) => {
  function filled(keys, options = { capacity: 1000 }) {
    const filter = new BloomFilter(options);
    filter.update(keys);
    return filter;
  }

  test("tiny filters keep a low rate", () => {
    const absent = range(300_000, (index) => -1 - index);
    for (const capacity of [1, 2, 10, 100]) {
      assert.ok(count(filled(range(capacity), { capacity, errorRate: 1e-7 }).hasMany(absent)) <= 2);
    }
  });

  test("similar keys get the rate that was asked", () => {
    for (const make of [(n) => n, (n) => `https://example.com/${"deep/".repeat(20)}${n}`]) {
      const filter = filled(range(100_000, make), { capacity: 100_000, errorRate: 0.01 });
      const hits = count(filter.hasMany(range(100_000, (n) => make(n + 100_000))));
      assert.ok(hits > 850 && hits < 1150, `${hits} hits`);
      assert.ok(Math.abs(filter.stats().estimatedCount - 100_000) < 1000);
    }
  });

  test("empty filters and batches, and repeats", () => {
    const filter = new BloomFilter({ capacity: 100, errorRate: 0.5 });
    assert.equal(count(filter.hasMany(range(1000))), 0);
    assert.deepEqual([filter.hasMany([]), filter.addMany(new Set())], [[], []]);
    assert.deepEqual(filter.addMany(["a", "b", "a"]), [true, true, false]);
  });

  test("bad options are refused", () => {
    const invalid = [
      ...[0, -1, 1.5, NaN, Infinity, 1e18, 2n ** 64n].map((capacity) => ({ capacity })),
      ...[0, 1, NaN, -1].map((errorRate) => ({ capacity: 1, errorRate })),
      ...[0, 2 ** 32 + 1].map((shards) => ({ capacity: 1, shards })),
      { capacity: 1, seed: -1 },
    ];
    for (const options of invalid)
      assert.throws(() => new BloomFilter(options), failure("InvalidArgument"));
    const mistyped = [
      { error_rate: 0.1 },
      { errorRate: "0.1" },
      { blocks: 1 },
      { seed: 2 ** 60 },
      { capacity: "1" },
    ];
    for (const options of [
      undefined,
      1000,
      {},
      ...mistyped.map((rest) => ({ capacity: 1, ...rest })),
    ]) {
      assert.throws(() => new BloomFilter(options), TypeError);
    }
    assert.throws(() => new BloomFilter({ capacity: 0 }), BloomwireError);
  });

  test("combining, copying and clearing", () => {
    const [left, right] = [filled(["a", "b"]), filled(["b", "c"])];
    assert.ok(left.union(right).equals(filled(["a", "b", "c"])));
    assert.ok(left.union(left).equals(left));
    assert.deepEqual(left.intersection(right).hasMany(["a", "b", "c"]), [false, true, false]);
    const copy = left.copy();
    left.clear();
    assert.deepEqual([copy.has("a"), left.has("a"), copy.equals(left)], [true, false, false]);
    assert.throws(
      () => left.union(filled([], { capacity: 1000, seed: 1 })),
      failure("Incompatible", /seed/),
    );
    assert.throws(
      () => left.union(filled([], { capacity: 9000 })),
      failure("Incompatible", /size/),
    );
    assert.throws(() => left.union(new Set()), TypeError);
  });

  test("a raw bitmap is what SETBIT leaves", () => {
    const filter = filled(["a"]);
    const positions = filter.positions("a");
    const value = new Uint8Array((Math.max(...positions) >> 3) + 1);
    for (const offset of positions) value[offset >> 3] |= 0x80 >> (offset & 7);
    assert.throws(
      () => BloomFilter.fromBitmap(value, filter.params),
      failure("InvalidArgument", /pad/),
    );
    const plain = JSON.parse(JSON.stringify(filter.params));
    assert.ok(BloomFilter.fromBitmap(value, plain, { pad: true }).equals(filter));
  });

  test("a full filter says so", () => {
    const { params } = filled([]);
    const stats = BloomFilter.fromBitmap(Buffer.alloc(params.bits / 8, 255), params).stats();
    assert.deepEqual([stats.fillRatio, stats.currentErrorRate, stats.overCapacity], [1, 1, true]);
    assert.ok(Number.isFinite(stats.estimatedCount));
  });

  test("damaged data is an error", () => {
    const golden = vector("golden.bloom");
    for (let at = 0; at < golden.length; at++) {
      for (const bytes of [
        golden.subarray(0, at),
        golden.subarray(at + 1),
        golden.with(at, ~golden[at]),
      ]) {
        assert.throws(() => BloomFilter.fromBytes(bytes), failure("Format"));
      }
    }
    assert.throws(
      () => BloomFilter.fromBytes(Buffer.from("<!doctype html>")),
      failure("Format", /HTML/),
    );
    assert.throws(() => BloomFilter.fromBytes("text"), TypeError);
  });

  /** The golden trailer with other bytes at one place, and the check that then fits. */
  function trailerWith(at, bytes, check) {
    const trailer = vector("golden.bloom").subarray(-96);
    trailer.set(bytes, at);
    trailer.write(check, 80, "hex");
    return trailer;
  }

  test("a trailer that claims 17 GB allocates nothing", () => {
    assert.throws(
      () => BloomFilter.fromBytes(trailerWith(8, [0, 0, 0, 8], "890c72e3985c14e9")),
      failure("Format", /truncated/),
    );
  });

  test("only the small build points to the full one", () => {
    for (const trailer of [
      trailerWith(0, [200], "35b1e7e0f90f8ddb"),
      trailerWith(1, [200], "12fb00d927684e73"),
    ]) {
      assert.throws(
        () => BloomFilter.fromBytes(trailer),
        ({ code, message }) =>
          code === "Unsupported" && message.includes("bloomwire/full") === (build === "small"),
      );
    }
  });

  test("use after free is an error", () => {
    const [freed, live] = [filled(["a"]), filled([])];
    freed[Symbol.dispose]();
    freed.free();
    const calls = {
      add: "a",
      has: 1,
      positions: "a",
      update: [],
      addMany: [],
      hasMany: [],
      union: live,
      equals: live,
    };
    for (const call of [...Object.keys(calls), "stats", "bitmap", "toBytes", "copy", "clear"]) {
      assert.throws(() => freed[call](calls[call]), failure("InvalidArgument", /freed/));
    }
    assert.throws(() => live.intersection(freed), failure("InvalidArgument", /freed/));
  });
});
