// One suite for every client. The tests change the servers' settings, so they run one at a time.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { PassThrough } from "node:stream";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BloomFilter, Guard, RedisFilter } from "bloomwire";
import { failure, range } from "./builds.js";
import { close, ioredis, ioredisCluster, nodeRedis, SETUPS } from "./clients.js";
import { testGuard } from "./guard.js";
import { testForeign } from "./redis-foreign.js";
import { testLayered } from "./redis-layered.js";

const [single, cluster] = await Promise.all([ioredis(), ioredisCluster()]);
after(() => [single, cluster].forEach(close));

let names = 0;
const freshName = () => `filter-${names++}`;
const urls = (length, tag = "") => range(length, (index) => `https://example.com/${tag}${index}`);
const SMALL = { capacity: 1000 };

function inMemory(options, keys) {
  const filter = new BloomFilter(options);
  filter.update(keys);
  return filter;
}

async function assertHolds(filter, keys) {
  assert.ok((await filter.snapshotAsync()).equals(inMemory(filter.params, keys)));
}

/** A typed error whose cause is the client's own. */
const caused = (code, words) => (error) => {
  assert.equal(error.code, code);
  assert.match(error.cause.message, words);
  return true;
};

for (const { title, connect, options, clustered } of SETUPS) {
  describe(title, () => {
    const admin = clustered ? cluster : single;
    const nodes = () => (clustered ? cluster.nodes("master") : [single]);
    const onNodes = (...command) => Promise.all(nodes().map((node) => node.call(...command)));
    const keyOf = (name) => (options.keyPrefix ?? "") + name;
    let client;
    const create = (settings = SMALL, name = freshName()) =>
      RedisFilter.create(client, name, settings);
    before(async () => (client = await connect(options)));
    after(() => close(client));

    testForeign(() => client, admin, keyOf(""), freshName);
    testLayered(() => client, onNodes, admin, freshName);
    testGuard(() => new Guard(client, { namespace: freshName() }));

    test("guard: Redis holds digests, under the prefix and with a TTL", async () => {
      const [guard, key] = [new Guard(client), freshName()];
      const length = Buffer.of(key.length, 0, 0, 0, 0, 0, 0, 0);
      const digest = createHash("sha256").update(length).update(key).digest("hex");
      await guard.firstAsync(key);
      await (await guard.claimAsync(key)).completeAsync();
      for (const [kind, seconds] of Object.entries({ first: 10, claim: 86_400 })) {
        const left = await admin.ttl(keyOf(`bloomwire:${kind}:${digest}`));
        assert.ok(left > seconds - 9 && left <= seconds, `${kind}: ${left}`);
      }
    });

    test("guard: a lost connection is an error", async () => {
      const lost = await connect(options);
      const guard = new Guard(lost);
      const claim = await guard.claimAsync(freshName());
      await close(lost);
      await assert.rejects(guard.firstAsync("key"), failure("RedisFailed"));
      await assert.rejects(guard.claimAsync("key"), failure("RedisFailed"));
      await assert.rejects(claim.completeAsync(), failure("RedisFailed"));
    });

    for (const shards of [1, 5]) {
      test(`answers and bits are those of a filter in memory, in ${shards} shards`, async () => {
        const settings = { capacity: 50_000, errorRate: 1e-4, seed: 2n ** 63n + 1n, shards };
        const [filter, local] = [await create(settings), new BloomFilter(settings)];
        assert.deepEqual(filter.params, local.params);
        for (const key of ["", "布😀", 42, "42", -(2n ** 63n), Uint8Array.of(0, 255)]) {
          assert.equal(await filter.hasAsync(key), local.has(key));
          assert.equal(await filter.addAsync(key), local.add(key));
        }
        for (const batch of [
          [],
          ["a", "b", "a"],
          new Set([1, "x"]),
          Int32Array.of(-1, 7),
          urls(3000),
        ]) {
          assert.deepEqual(await filter.addManyAsync(batch), local.addMany(batch));
        }
        await filter.updateAsync(urls(30_000));
        local.update(urls(30_000));
        const reader = await RedisFilter.open(client, filter.name);
        for (const batch of [[], ["a", "z"], urls(60_000)]) {
          assert.deepEqual(await reader.hasManyAsync(batch), local.hasMany(batch));
        }
        assert.deepEqual((await reader.snapshotAsync()).toBytes(), local.toBytes());
        const [stats, expected] = [await reader.statsAsync(), local.stats()];
        assert.deepEqual({ ...stats, currentErrorRate: 0 }, { ...expected, currentErrorRate: 0 });
      });
    }

    test("GETBIT agrees with positions, and the client still gives text", async () => {
      const filter = await create();
      await filter.addAsync("hello");
      for (const offset of filter.positions("hello")) {
        assert.equal(await admin.getbit(keyOf(filter.name), offset), 1);
      }
      await client.set("text", "é");
      assert.equal(await client.get("text"), "é");
    });

    test("publish and merge take the local filter as it was, through free and memory growth", async () => {
      const settings = { capacity: 2e6, shards: 2 };
      const [first, second] = [inMemory(settings, urls(99)), inMemory(settings, ["merged"])];
      const publishing = RedisFilter.publish(client, `{${freshName()}}}{`, first, { ttl: 100 });
      first.free();
      const growth = new BloomFilter({ capacity: 2e7 + 1e5 * names });
      const filter = await publishing;
      const merging = filter.mergeAsync(second);
      second.clear();
      second.add("late");
      await merging;
      growth.free();
      await assertHolds(filter, [...urls(99), "merged"]);
      assert.ok((await filter.ttlAsync()) > 50);
      await assert.rejects(filter.mergeAsync(new BloomFilter(SMALL)), failure("Incompatible"));
    });

    test("of many concurrent adds of a key one is new, through SCRIPT FLUSH", async () => {
      const filter = await create({ capacity: 1e5, shards: 3 });
      const add = () => range(500, (index) => filter.addAsync(index % 250));
      const early = add();
      await onNodes("SCRIPT", "FLUSH");
      assert.equal((await Promise.all([...early, ...add()])).filter(Boolean).length, 250);
      await assertHolds(filter, range(250));
    });

    test("TTL, expire and delete", async () => {
      const filter = await create({ ...SMALL, shards: 2, ttl: 60.5 });
      const ttl = await filter.ttlAsync();
      assert.ok(ttl > 30 && ttl <= 60.5);
      await filter.expireAsync(null);
      assert.equal(await filter.ttlAsync(), null);
      await filter.expireAsync(900);
      assert.ok((await admin.ttl(keyOf(`${filter.name}:shard:1`))) > 800);
      await filter.deleteAsync();
      assert.deepEqual((await onNodes("KEYS", `${keyOf(filter.name)}*`)).flat(), []);
    });

    test("of racing creates, one calls its source and all see it whole", async () => {
      const [name, keys] = [freshName(), urls(10_000)];
      let calls = 0;
      async function* source() {
        calls++;
        await sleep(20);
        yield* keys;
      }
      const racers = range(5, async () =>
        assertHolds(await create({ capacity: 1e4, shards: 2, source }, name), keys),
      );
      await Promise.all(racers);
      assert.equal(calls, 1);
    });

    test("a rebuild keeps what is added meanwhile, and refuses a second", async () => {
      const filter = await create({ ...SMALL, shards: 3, source: () => ["stale"] });
      const other = await RedisFilter.open(client, filter.name);
      async function source() {
        await other.addAsync("meanwhile");
        await assert.rejects(other.rebuildAsync(assert.fail), failure("RedisBusy"));
        return urls(9000);
      }
      await filter.rebuildAsync(source, { capacity: 20_000, errorRate: 0.01, lease: 30 });
      assert.deepEqual([filter.params.capacity, filter.params.errorRate], [20_000, 0.01]);
      assert.equal(await other.hasAsync("meanwhile"), true);
      await assertHolds(other, [...urls(9000), "meanwhile"]);
    });

    test("a failing source gives its own error, and leaves nothing behind", async () => {
      const filter = await create({ ...SMALL, source: () => ["kept"] });
      const own = new RangeError("the database is down");
      async function* source() {
        yield* urls(9000);
        throw own;
      }
      await assert.rejects(filter.rebuildAsync(source), (error) => error === own);
      await assert.rejects(
        create({ ...SMALL, source }, `${filter.name}-new`),
        (error) => error === own,
      );
      for (const bad of ["abc", Buffer.from("abc"), [null], undefined, new PassThrough()]) {
        await assert.rejects(
          filter.rebuildAsync(() => bad),
          TypeError,
        );
      }
      assert.deepEqual((await onNodes("KEYS", `${keyOf(filter.name)}*`)).flat(), [
        keyOf(filter.name),
      ]);
      await assertHolds(filter, ["kept"]);
    });

    test("a deleted, recreated or foreign key is an error", async () => {
      const filter = await create();
      const key = keyOf(filter.name);
      await admin.del(key);
      await assert.rejects(filter.hasAsync("a"), failure("RedisMissing"));
      await assert.rejects(filter.addAsync("a"), failure("RedisMissing"));
      await assert.rejects(RedisFilter.open(client, filter.name), failure("RedisMissing"));
      await create(SMALL, filter.name);
      await assert.rejects(filter.hasManyAsync(["a"]), failure("RedisReplaced"));
      await admin.del(key);
      await admin.rpush(key, "theirs");
      await assert.rejects(filter.hasAsync("a"), failure("RedisForeign"));
      await assert.rejects(create(SMALL, filter.name), failure("RedisForeign"));
      assert.deepEqual(await admin.lrange(key, 0, -1), ["theirs"]);
    });

    test("a full server answers, and refuses to add", async (context) => {
      const filter = await create({ ...SMALL, source: () => ["a"] });
      context.after(() => onNodes("CONFIG", "SET", "maxmemory", 0));
      await onNodes("CONFIG", "SET", "maxmemory", 1);
      assert.equal(await filter.hasAsync("a"), true);
      await assert.rejects(filter.addAsync("b"), caused("RedisFull", /maxmemory/));
    });

    test("a denied script is an error", async (context) => {
      const filter = await create();
      context.after(() => onNodes("ACL", "SETUSER", "default", "+@all"));
      await onNodes("ACL", "SETUSER", "default", "-@scripting");
      await assert.rejects(filter.hasAsync("a"), caused("RedisDenied", /NOPERM/));
    });

    test("a closed connection is an error, caused by that and not by NOSCRIPT", async () => {
      const doomed = await connect(options);
      const filter = await RedisFilter.create(doomed, freshName(), SMALL);
      await onNodes("SCRIPT", "FLUSH");
      const source = async () => (await close(doomed), await sleep(20), ["a"]);
      const closed = caused("RedisFailed", /closed|offline/i);
      await assert.rejects(filter.rebuildAsync(source), closed);
      await assert.rejects(filter.hasAsync("a"), closed);
    });

    // A cluster's replica redirects to its primary instead.
    if (!clustered) {
      test("a replica answers, and refuses to add", async (context) => {
        const filter = await create({ ...SMALL, source: () => ["a"] });
        const silentPrimary = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
        await once(silentPrimary, "listening");
        context.after(() => single.replicaof("NO", "ONE").finally(() => silentPrimary.close()));
        await single.replicaof("127.0.0.1", silentPrimary.address().port);
        assert.equal(await filter.hasAsync("a"), true);
        await assert.rejects(filter.addAsync("b"), caused("RedisReplica", /read only/));
      });
    }
  });
}

test("bad input is refused, and changes nothing", async () => {
  const filter = await RedisFilter.create(single, freshName(), SMALL);
  const create = (options) => RedisFilter.create(single, "never", { ...SMALL, ...options });
  for (const call of [
    () => filter.addAsync(1.5),
    () => filter.updateAsync([...urls(2000), null]),
    () => filter.addManyAsync("abc"),
    () => filter.hasManyAsync(Buffer.from("abc")),
    () => filter.expireAsync(),
    () => filter.mergeAsync({}),
    () => filter.rebuildAsync(["a"]),
    () => filter.rebuildAsync(() => [], { ttl: 5 }),
    () => create({ ttl: "5" }),
    () => create({ tll: 5 }),
    () => create({ source: ["a"] }),
    () => RedisFilter.open(single, 7),
    ...[undefined, {}, Promise.resolve(single)].map(
      (client) => () => RedisFilter.open(client, "a"),
    ),
  ]) {
    await assert.rejects(call, TypeError);
  }
  for (const time of [0, -1, NaN, Infinity]) {
    for (const call of [
      () => create({ ttl: time }),
      () => create({ lease: time }),
      () => RedisFilter.publish(single, "never", new BloomFilter(SMALL), { ttl: time }),
      () => filter.expireAsync(time),
      () => filter.rebuildAsync(assert.fail, { lease: time }),
    ]) {
      await assert.rejects(call, failure("InvalidArgument"));
    }
  }
  assert.equal(await single.exists("never"), 0);
  await assertHolds(filter, []);
});

test("a pipeline or a MULTI is an error", async (context) => {
  const [node, io] = await Promise.all([nodeRedis(), ioredis()]);
  context.after(() => [node, io].forEach(close));
  for (const batch of [node.multi(), io.multi(), io.pipeline()]) {
    await assert.rejects(RedisFilter.open(batch, "a"), /TypeError.*pipeline or a MULTI/);
  }
  for (const client of [node, io]) {
    const filter = await RedisFilter.create(client, freshName(), SMALL);
    await (client === io ? io.multi({ pipeline: false }) : node.sendCommand(["MULTI"]));
    await assert.rejects(filter.hasAsync("a"), failure("RedisFailed", /inside a MULTI/));
  }
});

test("a source may refill one buffer, and lets timers run", async () => {
  const buffer = Buffer.alloc(4);
  let [count, fired] = [0, false];
  function* source() {
    setTimeout(() => (fired = true));
    for (; !fired; count++) yield (buffer.writeUInt32BE(count), buffer);
  }
  const filter = await RedisFilter.create(single, freshName(), { capacity: 1e6, source });
  await assertHolds(
    filter,
    range(count, (index) => Buffer.from(index.toString(16).padStart(8, "0"), "hex")),
  );
});

test("a source is closed when its lease lapses", async () => {
  const filter = await RedisFilter.create(single, freshName(), SMALL);
  let closed = false;
  async function* source() {
    try {
      await sleep(400);
      for (;;) yield "again";
    } finally {
      closed = true;
    }
  }
  await assert.rejects(filter.rebuildAsync(source, { lease: 0.3 }), failure("RedisBusy", /lease/));
  assert.ok(closed);
});

/** Runs `body` with the package and the clients in a process of its own, and gives what it prints. */
function inSixteenMegabytes(body) {
  const script = `Promise.all([import("bloomwire"), import("./test/clients.js")]).then((modules) => (${body})(...modules))`;
  const words = ["--wasm-max-mem-pages=256", "-e", script];
  return execFileSync(process.execPath, words, { encoding: "utf8", timeout: 120_000 });
}

test("a call that Wasm has no room for is an error, never a trap", () => {
  async function squeeze({ BloomFilter, RedisFilter }, { ioredis, close }) {
    const client = await ioredis();
    const local = new BloomFilter({ capacity: 1e6 });
    const keys = Array.from({ length: 20_000 }, (_, index) => index);
    local.update(keys);
    const filter = await RedisFilter.publish(client, "squeezed", local);
    const [held, outcomes] = [[], new Set()];
    try {
      for (;;) held.push(new BloomFilter({ capacity: 4e5 }));
    } catch {
      // The memory is full.
    }
    while (held.length) {
      for (const call of [
        () => filter.mergeAsync(local),
        () => filter.updateAsync(keys),
        () => filter.hasManyAsync(keys),
        () => filter.rebuildAsync(() => keys),
        async () => (await filter.snapshotAsync()).free(),
      ]) {
        outcomes.add(
          await call().then(
            () => "done",
            (error) => error.code,
          ),
        );
      }
      held.pop().free();
    }
    close(client);
    console.log([...outcomes].join());
  }
  assert.equal(inSixteenMegabytes(squeeze), "OutOfMemory,done\n");
});

test("a stored result that Wasm has no room for is an error, and is kept", () => {
  async function squeeze({ BloomFilter, Guard }, { ioredis, close }) {
    const client = await ioredis();
    for (const guard of [new Guard(client, { namespace: "squeezed" }), Guard.local()]) {
      const [held, claim] = [[], () => guard.claimAsync("key")];
      await (await claim()).completeAsync(new Uint8Array(2 << 20));
      try {
        for (;;) held.push(new BloomFilter({ capacity: 1e5 }));
      } catch {
        held.pop().free();
      }
      const { code } = await claim().catch((error) => error);
      for (const filter of held) filter.free();
      console.log(code, (await claim()).status);
    }
    close(client);
  }
  assert.equal(inSixteenMegabytes(squeeze), "OutOfMemory done\n".repeat(2));
});

test("the small build names the full one, whose browser build works", async () => {
  const [small, full] = await Promise.all([
    import("../dist/browser.js"),
    import("../dist/browser-full.js"),
  ]);
  for (const call of [
    "create",
    "open",
    "publish",
    "createRedisson",
    "openRedisson",
    "openSpringRecipe",
  ]) {
    await assert.rejects(
      small.RedisFilter[call](single, "a"),
      failure("Unsupported", /bloomwire\/full/),
    );
  }
  const filter = await full.RedisFilter.create(single, freshName(), SMALL);
  assert.deepEqual(await filter.addManyAsync(["a", "a"]), [true, false]);
});
