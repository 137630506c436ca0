// Lost replies and restarts, through clients that reconnect.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BloomFilter, Guard, RedisFilter } from "bloomwire";
import { failure, range } from "./builds.js";
import { close, ioredis, nodeRedis } from "./clients.js";
import { relayedRedis } from "./servers.js";

const redis = await relayedRedis();
after(redis.stop);

const soon = () => 5;
const viaIoredis = (options) => ioredis({ ...redis.socket, retryStrategy: soon, ...options });
const CLIENTS = [
  {
    title: "node-redis",
    connect: () => nodeRedis({ socket: { ...redis.socket, reconnectStrategy: soon } }),
  },
  { title: "ioredis", connect: () => viaIoredis({ maxRetriesPerRequest: null }), resends: true },
  {
    title: "ioredis, not resending",
    connect: () => viaIoredis({ autoResendUnfulfilledCommands: false, maxRetriesPerRequest: 0 }),
  },
];

const SIZE = { capacity: 20_000, shards: 2 };
const REDISSON = { capacity: 20_000, errorRate: 0.001, codec: "string", keyType: "string" };
const KEYS = range(5000);
const local = new BloomFilter(SIZE);
local.update(KEYS);
let names = 0;

for (const { title, connect, resends } of CLIENTS) {
  describe(title, () => {
    let client;
    const create = (options) => RedisFilter.create(client, `f${names++}`, { ...SIZE, ...options });
    const createGrowing = () =>
      RedisFilter.createGrowing(client, `f${names++}`, { initialCapacity: 1000 });
    const createWindow = () => RedisFilter.createWindow(client, `f${names++}`, { capacity: 1e4 });
    const createRedisson = () => RedisFilter.createRedisson(client, `f${names++}`, REDISSON);
    const createFilled = () => create({ source: () => KEYS });
    const assertAll = (answers) => assert.deepEqual(new Set(answers), new Set([true]));
    async function reconnected() {
      while (!(client.isReady ?? client.status === "ready")) await sleep(2);
    }
    before(async () => (client = await connect()).on("error", () => {}));
    after(() => close(client));

    /** Loses each reply of `call` in turn. It must succeed or say so, and can then be repeated. */
    async function withEachReplyLost(prepare, call, check) {
      for (let passed = 0; ; passed++) {
        const subject = await prepare();
        redis.loseReplyAfter(passed);
        const error = await call(subject).then(
          () => null,
          (error) => error,
        );
        if (!redis.wasLost()) return assert.ok(passed > 0 && !error, error);
        await reconnected();
        if (error) {
          if (resends || error.code !== "RedisFailed") throw error;
          // A call that could not give up its lease holds it until it ends.
          for (const key of await client.keys("*stag*")) await client.del(key);
          await call(subject);
        }
        await check(subject);
      }
    }

    const addMany = (filter) => filter.addManyAsync(KEYS);
    for (const [what, prepare, call] of [
      ["addMany", create, addMany],
      ["addMany as a filter grows", createGrowing, addMany],
      ["addMany to a window", createWindow, addMany],
      ["addMany to Redisson's filter", createRedisson, addMany],
      ["update", create, (filter) => filter.updateAsync(KEYS)],
      ["merge", create, (filter) => filter.mergeAsync(local)],
      ["publish", create, (filter) => RedisFilter.publish(client, filter.name, local)],
      ["rebuild", create, (filter) => filter.rebuildAsync(() => KEYS, { capacity: 30_000 })],
      ["hasMany", createFilled, (filter) => filter.hasManyAsync(KEYS).then(assertAll)],
      [
        "snapshot",
        createFilled,
        async (filter) => assert.ok((await filter.snapshotAsync()).equals(local)),
      ],
    ]) {
      test(`a reply is lost during ${what}`, () =>
        withEachReplyLost(prepare, call, (filter) => filter.hasManyAsync(KEYS).then(assertAll)));
    }

    test("a reply is lost during a create from a source", () =>
      withEachReplyLost(
        () => `f${names++}`,
        (name) => RedisFilter.create(client, name, { ...SIZE, source: () => KEYS }),
        async (name) => assertAll(await (await RedisFilter.open(client, name)).hasManyAsync(KEYS)),
      ));

    test("a guard's lost reply is an error or the true answer", async () => {
      const guard = new Guard(client, { namespace: `f${names++}` });
      const outcomes = [];
      for (const call of [
        (key) => guard.firstAsync(key),
        async (key) => (await guard.claimAsync(key)).acquired,
      ]) {
        await call("loads the script");
        redis.loseReplyAfter(0);
        outcomes.push(await call("key").catch((error) => error.code));
        assert.ok(redis.wasLost());
        await reconnected();
        assert.equal(await call("key"), false);
      }
      assert.deepEqual(outcomes, Array(2).fill(resends || "RedisFailed"));
    });

    test("after a restart a saved filter works, and an older or a lost one is an error", async () => {
      const [saved, older] = [await createFilled(), await createFilled()];
      await (client.call ? client.call("SAVE") : client.sendCommand(["SAVE"]));
      await older.addAsync("late");
      const lost = await createFilled();
      await redis.restart();
      await reconnected();
      assertAll(await saved.hasManyAsync(KEYS));
      assert.equal(await saved.addAsync("late"), true);
      await assert.rejects(older.hasAsync("late"), failure("RedisReplaced"));
      await assert.rejects(lost.hasAsync(0), failure("RedisMissing"));
      await older.rebuildAsync(() => ["late"]);
      assert.equal(await older.hasAsync("late"), true);
    });
  });
}
