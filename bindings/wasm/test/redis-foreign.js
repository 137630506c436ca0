// Redisson's and the Spring recipe's filters, live. This is part of redis.test.js, whose tests
// change the servers' settings and so cannot run beside it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BloomFilter, RedisFilter } from "bloomwire";
import { failure, range } from "./builds.js";

const SIZE = { capacity: 20_000, errorRate: 0.001 };
const ENCODING = { codec: "marshalling", keyType: "string" };
const KEYS = ["16987544", "布😀", "", "lone \ud800", 42];

/** `admin` has no key prefix, and plays the Java side. */
export function testForeign(getClient, admin, prefix, freshName) {
  const create = (name, options) =>
    RedisFilter.createRedisson(getClient(), name, { ...SIZE, ...ENCODING, ...options });
  const open = (name, options) => RedisFilter.openRedisson(getClient(), name, options);

  test("a Redisson filter has the answers and bits of one in memory", async () => {
    const name = freshName();
    const [filter, local] = [
      await create(name, { ttl: 90 }),
      BloomFilter.redisson({ ...SIZE, ...ENCODING }),
    ];
    assert.deepEqual(filter.params, local.params);
    assert.equal(await admin.hget(`{${prefix}${name}}:config`, "size"), String(local.params.bits));
    for (const key of KEYS) assert.equal(await filter.addAsync(key), local.add(key));
    const batch = [...KEYS, "\udc00", ...range(600)];
    assert.deepEqual(await filter.addManyAsync(batch), local.addMany(batch));
    const other = new BloomFilter(local.params);
    other.add("merged");
    await filter.mergeAsync(other);
    await filter.updateAsync(Int32Array.from(range(5000)));
    local.update(["merged", ...range(5000)]);
    assert.deepEqual(await admin.getBuffer(prefix + name), Buffer.from(local.bitmap()));

    for (const options of [ENCODING, { knownMember: "lone \ud800" }, { knownMembers: KEYS }]) {
      const reader = await open(name, options);
      assert.deepEqual(reader.params, local.params);
      assert.equal(await reader.hasAsync("\udc00"), true);
      assert.deepEqual(await reader.hasManyAsync(range(9000)), local.hasMany(range(9000)));
    }
    assert.ok((await filter.snapshotAsync()).equals(local));
    assert.equal((await filter.statsAsync()).estimatedCount, local.stats().estimatedCount);
    assert.ok((await filter.ttlAsync()) > 30);
    await filter.expireAsync(null);
    assert.equal(await filter.ttlAsync(), null);
    await assert.rejects(filter.rebuildAsync(assert.fail), failure("Unsupported"));
    for (const options of [{}, { knownMember: "never" }, { codec: "kryo5", knownMember: "布😀" }]) {
      await assert.rejects(open(name, options), failure("InvalidArgument"));
    }
    for (const options of [undefined, { knownMembers: "abc" }, { ...ENCODING, allowEmpty: "no" }]) {
      await assert.rejects(open(name, options), TypeError);
    }
  });

  test("a published Redisson filter refuses wrong keys, and reports its loss", async () => {
    const [name, longs] = [freshName(), { codec: "kryo5", keyType: "long" }];
    const local = BloomFilter.redisson({ ...SIZE, ...longs });
    local.add(7);
    await RedisFilter.publish(getClient(), name, local);
    const filter = await open(name, { knownMember: 7n });
    const refused = failure("InvalidArgument", /longs/);
    for (const call of ["addAsync", "hasAsync"]) await assert.rejects(filter[call]("x"), refused);
    for (const call of ["addManyAsync", "hasManyAsync", "updateAsync"]) {
      await assert.rejects(filter[call]([1, "x"]), refused);
    }
    assert.deepEqual(await filter.hasManyAsync(["7", 1]), [true, false]);
    await admin.del(prefix + name);
    for (const call of [
      () => filter.hasAsync(7),
      () => open(name, longs),
      () => create(name, longs),
    ]) {
      await assert.rejects(call, failure("RedisMissing"));
    }
    const empty = { ...longs, allowEmpty: true };
    assert.equal(await (await open(name, empty)).hasAsync(7), false);
    assert.equal(await (await create(name, empty)).addAsync(7), true);
  });

  test("the Spring recipe's bitmap opens under a binary name", async () => {
    const name = Buffer.from(`\xac\xed\0\x05t\0\x09${freshName()}`, "latin1");
    const key = Buffer.concat([Buffer.from(prefix), name]);
    const open = (options) =>
      RedisFilter.openSpringRecipe(getClient(), name, { ...SIZE, ...options });
    const local = BloomFilter.springRecipe({ ...SIZE, funnel: "utf8_twice" });
    await assert.rejects(open({ funnel: "utf8_twice" }), failure("RedisMissing"));
    const early = await open({ funnel: "utf8_twice", allowEmpty: true });
    for (const offset of local.positions("ada")) await admin.setbit(key, offset, 1);
    assert.equal(await early.hasAsync("ada"), true);
    const filter = await open({ knownMember: "ada" });
    assert.deepEqual([filter.name, filter.params], [name, local.params]);
    await filter.addAsync("grace");
    for (const offset of local.positions("grace")) assert.equal(await admin.getbit(key, offset), 1);
    await filter.deleteAsync();
    assert.equal(await admin.exists(key), 0);
  });
}
