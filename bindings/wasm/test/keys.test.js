import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { failure, forEachBuild, range } from "./builds.js";

let state = 1;
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
const textFrom = (pieces, longest) =>
  range(below(longest + 1), () => pieces[below(pieces.length)]).join("");

const ASCII = [..."abc/\0\n\x7f"];
const WELL_FORMED = [...ASCII, ..."\x80é\u07ff\u0800布\ud7ff\ue000\uffff😀\u{10000}\u{10ffff}"];

forEachBuild(({ BloomFilter }) => {
  const make = () => new BloomFilter({ capacity: 50_000, errorRate: 1e-6, seed: 2n ** 64n - 1n });

  /** Every way in must set the bits that the key's bytes set. */
  function assertSameAsBytes(keys) {
    const [expected, single, batch, lazy] = range(4, make);
    const fresh = Array.from(keys, (key) => expected.add(Buffer.from(String(key))));
    assert.deepEqual(
      Array.from(keys, (key) => single.add(key)),
      fresh,
    );
    assert.deepEqual(batch.addMany(keys), fresh);
    lazy.update(keys.values());
    for (const filter of [single, batch, lazy]) assert.ok(filter.equals(expected));
    assert.deepEqual(
      expected.hasMany(keys),
      fresh.map(() => true),
    );
  }

  test("text of every width and length is its UTF-8", () => {
    for (const pieces of [ASCII, WELL_FORMED, ASCII, [...WELL_FORMED, "\ud83d", "\ude00"]]) {
      for (const longest of [1, 5, 40, 400])
        assertSameAsBytes(range(1100, () => textFrom(pieces, longest)));
    }
    assertSameAsBytes(range(0x110000 / 37, (index) => String.fromCodePoint(index * 37)));
  });

  test("surrogates do not pair up across keys", () => {
    for (const start of ["", "a", "ab", "abc"]) {
      assertSameAsBytes([`${start}\ud83d`, "\ude00"]);
      assertSameAsBytes([`${start}\ud83d`, "", "\ude00"]);
      assertSameAsBytes([`${start}\ud83d`]);
      assertSameAsBytes([`${start}\ude00`]);
    }
  });

  test("keys around and far past the size of the scratch area", () => {
    for (const length of [65_535, 65_536, 65_537, 196_608, 196_609, 3_000_000]) {
      assertSameAsBytes(["x", "a".repeat(length), "布".repeat(length), "y"]);
    }
  });

  test("integers are their decimal text", () => {
    const numbers = range(53, (bits) => [2 ** bits, 2 ** (bits + 1) - 1, -(2 ** bits)]).flat();
    assertSameAsBytes([0, -0, ...numbers, ...range(16, (n) => 10 ** n - 1)]);
    assertSameAsBytes([1, "2", 3n, -(2n ** 63n), 2n ** 64n - 1n]);
    for (const Type of [Int16Array, Uint16Array, Int32Array, Uint32Array, Float64Array]) {
      assertSameAsBytes(Type.from(range(1300, (index) => (index - 600) * 7919)).subarray(3));
    }
    for (const Type of [BigInt64Array, BigUint64Array]) {
      assertSameAsBytes(Type.from(range(1300, (index) => BigInt(index - 600) ** 7n)));
    }
  });

  test("any view of bytes is those bytes", () => {
    const filter = make();
    filter.add("hi");
    const { buffer } = Uint8Array.of(0, 104, 105, 0);
    const views = [Uint8Array, Int8Array, Uint8ClampedArray, DataView].map(
      (Type) => new Type(buffer, 1, 2),
    );
    for (const key of [...views, buffer.slice(1, 3), runInNewContext("Uint8Array.of(104, 105)")]) {
      assert.ok(filter.has(key));
      assert.throws(() => filter.update(key), TypeError);
    }
  });

  test("other values are refused", () => {
    const filter = make();
    for (const key of [
      true,
      null,
      undefined,
      1.5,
      NaN,
      2 ** 53,
      {},
      ["a"],
      Symbol(),
      new Uint32Array(1),
    ]) {
      for (const call of ["add", "has", "positions"])
        assert.throws(() => filter[call](key), TypeError);
      for (const keys of [[key], ["a", key], [1, key], new Set([key])]) {
        assert.throws(() => filter.hasMany(keys), TypeError);
      }
    }
    for (const keys of [
      "abc",
      new String("abc"),
      7,
      null,
      {},
      new Array(2),
      Float64Array.of(0.5),
    ]) {
      assert.throws(() => filter.addMany(keys), TypeError);
    }
    for (const key of [2n ** 64n, -(2n ** 63n) - 1n]) {
      assert.throws(() => filter.add(key), failure("InvalidArgument", /-2\^63 to 2\^64-1/));
    }
    assert.equal(filter.stats().fillRatio, 0);
  });

  test("a buffer that was transferred is neither an empty key nor an empty batch", () => {
    const filter = new BloomFilter({ capacity: 10 });
    const [key, batch] = [Uint8Array.of(1), Int32Array.of(1)];
    structuredClone(null, { transfer: [key.buffer, batch.buffer] });
    assert.throws(() => filter.has(key), TypeError);
    for (const call of ["update", "addMany", "hasMany"]) {
      assert.throws(() => filter[call](batch), TypeError);
    }
  });

  test("a batch with more answers than an array holds is refused", () => {
    const [filter, batch] = [new BloomFilter({ capacity: 10 }), new Int16Array(2 ** 26 + 1)];
    for (const call of ["addMany", "hasMany"]) {
      assert.throws(() => filter[call](batch), { code: "InvalidArgument", message: /2\^26/ });
    }
    assert.equal(filter.has(0), false);
  });

  test("after a fault, addMany has added nothing and update all that came before", () => {
    const good = range(1300, String);
    function* broken() {
      yield* good;
      throw new RangeError("lost the source");
    }
    for (const keys of [() => [...good, null, "late"], () => new Set([...good, null]), broken]) {
      const [first, second] = range(2, make);
      assert.throws(() => first.addMany(keys()));
      assert.ok(first.addMany(good).every(Boolean));
      assert.throws(() => second.update(keys()));
      assert.ok(second.equals(first));
    }
  });

  test("iterators and getters may use filters and grow the memory", () => {
    const [filter, other] = range(2, make);
    const held = [];
    const meddle = (index) => {
      other.addMany(["é", "meddling"]);
      filter.has(index);
      if (index % 400 === 1) held.push(new BloomFilter({ capacity: 5e6 }));
      return `key ${index}`;
    };
    const getters = [];
    for (const index of range(1100))
      Object.defineProperty(getters, index, { get: () => meddle(index) });
    function* generated() {
      for (const index of range(1100)) yield meddle(index);
    }
    for (const keys of [getters, generated()]) {
      filter.clear();
      assert.ok(filter.addMany(keys).every(Boolean));
      assert.ok(filter.hasMany(range(1100, (index) => `key ${index}`)).every(Boolean));
    }
  });

  test("an iterator may refill one buffer, or free the filter", () => {
    const filter = make();
    function* refilled() {
      const buffer = new Uint8Array(1);
      for (const byte of [97, 98]) yield buffer.fill(byte);
    }
    function* freeing() {
      yield "a";
      filter.free();
    }
    filter.update(refilled());
    assert.deepEqual(filter.hasMany(["a", "b"]), [true, true]);
    assert.throws(() => filter.update(freeing()), failure("InvalidArgument", /freed/));
  });
});
