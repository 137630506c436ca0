// Growing filters and windows in Redis, for the suite that each client runs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BloomFilter, RedisFilter } from "bloomwire";
import { failure, range } from "./builds.js";

/** `onNodes` sends a command to each server. */
export function testLayered(getClient, onNodes, admin, freshName) {
  test("growing: an older handle follows, and a lost layer is an error", async () => {
    const [client, name, keys] = [getClient(), freshName(), range(1000)];
    const options = { errorRate: 1e-6, initialCapacity: 100, ttl: 600, source: () => ["first"] };
    const filter = await RedisFilter.createGrowing(client, name, options);
    const older = await RedisFilter.open(client, name);
    assert.ok((await filter.addManyAsync(keys)).every(Boolean));
    assert.ok((await older.hasManyAsync(["first", ...keys])).every(Boolean));
    assert.deepEqual([older.params.kind, older.params.layers], ["growing", 3]);
    assert.ok((await older.ttlAsync()) > 500);

    const snapshot = await older.snapshotAsync();
    const published = await RedisFilter.publish(client, freshName(), snapshot);
    assert.deepEqual(await published.hasManyAsync([999, "other"]), [true, false]);
    await assert.rejects(filter.mergeAsync(snapshot), failure("Unsupported"));
    await assert.rejects(
      filter.rebuildAsync(() => keys),
      failure("Unsupported"),
    );

    await admin.del((await onNodes("KEYS", `*${name}:layer:*`)).flat()[0]);
    await assert.rejects(older.hasAsync(0), failure("RedisMissing"));
  });

  test("window: it keeps and forgets, and so does its snapshot", async () => {
    const [client, name] = [getClient(), freshName()];
    const create = (name, seconds) =>
      RedisFilter.createWindow(client, name, { capacity: 100, seconds });
    const [long, brief] = [await create(name), await create(freshName(), 0.04)];
    for (const each of [long, brief]) assert.equal(await each.addAsync("key"), true);
    const snapshots = [await long.snapshotAsync(), await brief.snapshotAsync()];
    await sleep(60);
    const opened = await RedisFilter.open(client, name);
    assert.deepEqual(opened.params, BloomFilter.window({ capacity: 100 }).params);
    assert.deepEqual([await opened.hasAsync("key"), await brief.hasAsync("key")], [true, false]);
    assert.deepEqual(
      snapshots.map((each) => each.has("key")),
      [true, false],
    );
    await assert.rejects(create(name, 30), {
      name: "BloomwireError",
      message: /60000 ms, not 30000/,
    });
  });
}
