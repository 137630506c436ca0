// Other libraries' filters in memory, against output recorded from them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { BloomFilter, Params } from "bloomwire";
import * as small from "../dist/browser.js";
import { failure, range, vector } from "./builds.js";

const hex = (text) => Buffer.from(text, "hex");
const SIZE = { capacity: 1000, errorRate: 0.01 };
const redisson = (codec, keyType) => BloomFilter.redisson({ ...SIZE, codec, keyType });
const GUAVA = hex("01070000000200100000090000048000004000002000");
const DUMPS = JSON.parse(vector("redisbloom.json"));
const chunksOf = ({ chunks }) => chunks.map(([iterator, data]) => [iterator, hex(data)]);

const oneOfEach = () => [
  redisson("kryo5", "string"),
  redisson("json", "long"),
  BloomFilter.guava({ ...SIZE, funnel: "utf16" }),
  BloomFilter.springRecipe({ ...SIZE, funnel: "utf8_twice" }),
  ...DUMPS.map((dump) => BloomFilter.fromRedisBloom(chunksOf(dump))),
];

function withBits(params, offsets) {
  const bitmap = new Uint8Array(Math.ceil(params.bits / 8));
  for (const offset of offsets) bitmap[offset >> 3] |= 0x80 >> (offset & 7);
  return BloomFilter.fromBitmap(bitmap, params);
}

test("keys have Redisson's bits, singly and in every kind of batch", () => {
  const rows = String(vector("redisson.csv")).trimEnd().split("\n").slice(1);
  assert.equal(rows.length, 429);
  for (const row of rows) {
    const [codec, javaType, value, , ...digest] = row.split(",");
    const [h1, h2] = digest.map((word) => BigInt(`0x${word}`));
    const filter = redisson(codec, javaType.replace("Integer", "int").toLowerCase());
    const offsets = range(7, (index) => {
      const sum = BigInt((index >> 1) + 1) * h1 + BigInt((index + 1) >> 1) * h2;
      return Number(BigInt.asUintN(63, sum) % 9585n);
    });
    const keys =
      javaType === "String"
        ? [hex(value).swap16().toString("utf16le")]
        : [BigInt(value), value, ...[+value].filter(Number.isSafeInteger)];
    if (String(keys[0]).isWellFormed()) keys.push(Buffer.from(String(keys[0])));
    const batches = [keys, new Set(keys), ...keys.map((key) => [key, key])];
    if (javaType !== "String") batches.push(BigInt64Array.of(BigInt(value)));
    if (javaType === "Integer") batches.push(Int32Array.of(+value));

    const expected = withBits(filter.params, offsets);
    const assertAdds = (call, input) => {
      filter.clear();
      filter[call](input);
      assert.ok(filter.equals(expected), `${call}: ${row.slice(0, 80)}`);
    };
    for (const key of keys) {
      assert.deepEqual(filter.positions(key), offsets);
      assert.equal(expected.has(key), true);
      assertAdds("add", key);
    }
    for (const batch of batches) {
      assert.deepEqual(expected.hasMany(batch), [...batch].fill(true));
      assertAdds("update", batch);
      assertAdds("addMany", batch);
    }
  }
});

test("a lone surrogate is what each owner makes of it", () => {
  const positions = (funnel, key) => BloomFilter.guava({ ...SIZE, funnel }).positions(key);
  for (const start of ["", "x".repeat(70_000)]) {
    assert.deepEqual(positions("utf8", `${start}\ud800`), positions("utf8", `${start}?`));
    assert.deepEqual(positions("bytes", `${start}\ud800`), positions("bytes", `${start}\ufffd`));
    const units = Buffer.from(`${start}\udc00`, "utf16le");
    assert.deepEqual(positions("utf16", `${start}\udc00`), positions("bytes", units));
  }
  const filter = redisson("kryo5", "string");
  filter.update(["a\ud83d", "\ude00b"]);
  assert.deepEqual([filter.has("a\ud83d"), filter.has("\ude00b")], [true, true]);
  assert.equal(filter.has("a\ufffd"), false);
});

test("Guava's form is written and read, and the recipe has its offsets", () => {
  const filter = BloomFilter.guava({ capacity: 10, errorRate: 0.01, funnel: "utf8" });
  filter.add("hello");
  assert.deepEqual(Buffer.from(filter.toGuava()), GUAVA);
  assert.ok(BloomFilter.fromGuava(GUAVA, { funnel: "utf8" }).equals(filter));
  assert.throws(() => new BloomFilter(SIZE).toGuava(), failure("Unsupported", /Guava's scheme/));
  assert.deepEqual(
    BloomFilter.springRecipe({ ...SIZE, funnel: "utf8" }).positions("hello"),
    [815, 7030, 5291, 1923, 3662, 5401, 2444],
  );
});

test("RedisBloom's dumps give the server's answers, as either client spells them", () => {
  for (const dump of DUMPS) {
    const chunks = chunksOf(dump);
    const filter = BloomFilter.fromRedisBloom(chunks);
    const keys = range(dump.added + dump.probed, (index) => dump.prefix + index);
    for (const answers of [filter.hasMany(keys), keys.map((key) => filter.has(key))]) {
      const found = range(keys.length).filter((index) => answers[index]);
      assert.deepEqual(found, [...range(dump.added), ...dump.false_positives]);
    }
    assert.equal(filter.params.layers, chunks.length - 1);
    for (const spelling of [
      [...chunks, [0, null]],
      [...chunks, [0, ""]].map(([iterator, data]) => [String(iterator), data]),
      [...chunks, [0, hex("")]].map(([iterator, chunk]) => ({ iterator, chunk })).values(),
    ]) {
      assert.ok(BloomFilter.fromRedisBloom(spelling).equals(filter));
    }
  }
});

test("every scheme has every call", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "bloomwire-"));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const filter of oneOfEach()) {
    filter.clear();
    const [singly, { params }] = [filter.copy(), filter];
    const fresh = range(1200, (key) => singly.add(String(key % 700)));
    assert.deepEqual(filter.addMany(range(1200, (key) => key % 700)), fresh);
    assert.ok(filter.equals(singly) && filter.stats().fillRatio > 0);
    filter.save(join(folder, "saved"));
    for (const read of [
      BloomFilter.load(join(folder, "saved")),
      BloomFilter.fromBytes(filter.toBytes()),
    ]) {
      assert.ok(read.equals(filter));
      assert.deepEqual(read.params, params);
    }
    const plain = JSON.parse(JSON.stringify(params));
    assert.deepEqual(new Params(plain), params);
    if (params.layers > 1) {
      for (const call of [() => filter.union(singly), () => filter.positions(1)]) {
        assert.throws(call, failure("Unsupported", /several layers/));
      }
    } else {
      assert.ok(BloomFilter.fromBitmap(filter.bitmap(), plain).equals(filter));
      assert.ok(new BloomFilter(params).union(filter).intersection(singly).equals(filter));
      assert.throws(() => filter.union(new BloomFilter(SIZE)), failure("Incompatible", /scheme/));
    }
    filter.free();
    assert.throws(() => filter.has(1), failure("InvalidArgument", /freed/));
  }
});

test("params name the scheme", () => {
  const facts = ({ params: { scheme, codec, keyType, funnel, bits, hashes, layers } }) =>
    JSON.stringify([scheme, codec, keyType, funnel, bits, hashes, layers]);
  assert.equal(facts(redisson("fst", "int")), '["redisson","fst","int",null,9585,7,1]');
  const guava = BloomFilter.fromGuava(GUAVA, { funnel: "long" });
  assert.equal(facts(guava), '["guava",null,null,"long",128,7,1]');
  for (const Filter of [BloomFilter, small.BloomFilter]) {
    const native = new Filter({ capacity: 1, blocks: 2, rounds: 3 });
    assert.equal(facts(native), '["native",null,null,null,1024,24,1]');
  }
});

test("a key that the owner could not have is an error on every path", () => {
  for (const [filter, batch, cause] of [
    [redisson("kryo5", "long"), ["1", "abc", "2"], /longs/],
    [redisson("kryo5", "long"), BigUint64Array.of(1n, 2n ** 63n, 2n), /longs/],
    [redisson("kryo5", "string"), [1, 2n ** 64n, 2], /2\^64/],
    [redisson("json", "int"), [1, 2 ** 31, 2], /ints/],
    [redisson("json", "int"), Uint32Array.of(1, 2 ** 31, 2), /ints/],
    [redisson("fst", "string"), new Set([1, hex("636166e9"), 2]), /not UTF-8/],
    [redisson("string", "string"), ["1", "\ud800", "2"], /lone surrogate/],
  ]) {
    const refused = failure("InvalidArgument", cause);
    for (const call of ["add", "has", "positions"]) {
      assert.throws(() => filter[call]([...batch][1]), refused);
    }
    for (const call of ["addMany", "hasMany"]) assert.throws(() => filter[call](batch), refused);
    assert.equal(filter.stats().fillRatio, 0);
    assert.throws(() => filter.update(batch), refused);
    assert.deepEqual(filter.hasMany([1, 2]), [true, false]);
    for (const key of [1.5, null, true]) assert.throws(() => filter.add(key), TypeError);
  }
});

test("wrong options and damaged files are refused by name", () => {
  const invalid = (cause) => failure("InvalidArgument", cause);
  const guava = (options) => () => BloomFilter.guava({ ...SIZE, funnel: "int", ...options });
  const read = (data) => () => BloomFilter.fromGuava(data, { funnel: "utf8" });
  const chunks = chunksOf(DUMPS[0]);
  const dump = (list) => () => BloomFilter.fromRedisBloom(list);
  for (const [call, error] of [
    [() => redisson("kryo", "string"), invalid(/kryo5 marshalling/)],
    [() => redisson("kryo5"), invalid(/key type/)],
    [guava({ funnel: undefined }), invalid(/funnel/)],
    [guava({ seed: 1 }), invalid(/seed/)],
    [guava({ errorRate: undefined }), /TypeError.*errorRate/],
    [guava({ codec: "json" }), /TypeError.*no codec/],
    [guava({ hashes: 3 }), /TypeError.*together/],
    [() => new BloomFilter({ ...SIZE, codec: "json" }), /TypeError.*unknown option codec/],
    [() => new BloomFilter({ ...SIZE, scheme: "native", funnel: "int" }), invalid(/no codec/)],
    [() => BloomFilter.fromGuava(GUAVA), /TypeError.*funnel/],
    [read(GUAVA.subarray(0, -1)), failure("Format", /truncated/)],
    [read(hex("01077fffffff00")), failure("Format", /truncated/)],
    [read(Buffer.from("<html>Not found</html>")), failure("Format", /HTML/)],
    [dump([]), failure("Format", /first chunk/)],
    [dump(chunks.slice(0, -1)), failure("Format", /truncated/)],
    [dump(chunks.toSpliced(2, 1)), failure("Format", /missing/)],
    [dump(chunks.map(([at, data]) => [at, String(data)])), /TypeError.*as a Buffer/],
    [dump(chunks[0]), /TypeError.*\[iterator, data\]/],
    [dump(GUAVA), /TypeError.*SCANDUMP/],
  ]) {
    assert.throws(call, error);
  }
});

test("a file or a key that Wasm has no room for is an error, never a trap", () => {
  function squeeze({ BloomFilter }) {
    const filter = BloomFilter.guava({ capacity: 10, errorRate: 0.01, funnel: "utf16" });
    const huge = new Uint8Array(20 << 20);
    for (const call of [
      () => BloomFilter.fromGuava(huge, { funnel: "int" }),
      () => BloomFilter.fromRedisBloom([[1, huge]]),
      () => filter.add(huge),
      () => filter.add("x".repeat(8 << 20)),
      () => filter.add("\ud800".repeat(8 << 20)),
    ]) {
      try {
        call();
      } catch (error) {
        console.log(error.code);
      }
    }
  }
  const script = `(${squeeze})(require("bloomwire"))`;
  const printed = execFileSync(process.execPath, ["--wasm-max-mem-pages=256", "-e", script]);
  assert.equal(String(printed), "OutOfMemory\n".repeat(5));
});

test("the small build says to import the full one", () => {
  const Small = small.BloomFilter;
  const calls = [
    () => Small.redisson({ ...SIZE, codec: "kryo5", keyType: "string" }),
    () => Small.guava({ ...SIZE, funnel: "utf8" }),
    () => Small.springRecipe({ ...SIZE, funnel: "utf8" }),
    () => Small.fromGuava(GUAVA, { funnel: "utf8" }),
    () => Small.fromRedisBloom(chunksOf(DUMPS[0])),
    () => new Small(SIZE).toGuava(),
    ...oneOfEach().flatMap((filter) => [
      () => Small.fromBytes(filter.toBytes()),
      () => Small.fromBitmap(filter.bitmap(), filter.params),
    ]),
  ];
  for (const call of calls) assert.throws(call, failure("Unsupported", /import "bloomwire\/full"/));
});
