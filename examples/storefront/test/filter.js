import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { BloomFilter } from "bloomwire";

import {
  Visitor,
  countOf,
  crashRedis,
  eventually,
  filterIsBack,
  range,
  redis,
  sell,
  together,
  urls,
} from "./shop.js";

const instances = [new Visitor(0), new Visitor(1)];
const snapshot = () => BloomFilter.fetch(`${urls[0]}api/products.bloom`);
const statuses = () => Promise.all(instances.map((one) => one.get("status")));
const cacheReads = () => Number(/cmdstat_get:calls=(\d+)/.exec(redis("INFO", "commandstats"))[1]);

async function databaseReadsOf(work) {
  const total = async () => (await statuses()).reduce((sum, one) => sum + one.databaseReads, 0);
  const before = await total();
  await work();
  return (await total()) - before;
}

async function lookUpUnknown(ids) {
  for (let at = 0; at < ids.length; at += 500) {
    const batch = ids.slice(at, at + 500);
    assert.deepEqual(await instances[(at / 500) % 2].get(`products?ids=${batch}`), []);
  }
}

describe("the filter", () => {
  test("a product is read from the database once, then from the cache", async () => {
    const lookUp = async () => {
      for (const one of instances)
        assert.equal((await one.get("products/1003700")).name, "Seed packet 100");
    };
    assert.equal(await databaseReadsOf(lookUp), 1);
  });

  test("100,000 unknown ids cause no more reads than the rate predicts", async (t) => {
    const unknown = range(100_000, 5_000_000);
    const cacheBefore = cacheReads();
    const reads = await databaseReadsOf(async () => {
      const visitor = new Visitor();
      const singly = await together(200, (at) => visitor.send("GET", `products/${unknown[at]}`));
      assert.equal(countOf(singly, 404), 200);
      await lookUpUnknown(unknown.slice(200));
    });
    const { errorRate } = await instances[0].get("status");
    const predicted = errorRate * unknown.length;
    t.diagnostic(`${reads} database reads, ${predicted.toFixed(0)} predicted`);
    assert.ok(errorRate <= 0.01);
    // Both the ids and the filter's own bits are a sample.
    assert.ok(reads <= predicted + 6 * Math.sqrt(predicted));

    // Redis's own count and the page's copy of the filter agree with the shop's count.
    assert.equal(cacheReads() - cacheBefore, reads);
    assert.equal((await snapshot()).hasMany(unknown).filter(Boolean).length, reads);
  });

  test("when it is lost, look-ups go to the database and it is rebuilt", async () => {
    const unknown = range(500, 6_000_000);
    const reads = await databaseReadsOf(async () => {
      assert.equal(redis("DEL", "products"), "1");
      const found = await instances[0].get(`products?ids=${[1001, ...unknown.slice(1)]}`);
      assert.deepEqual(
        found.map(({ id }) => id),
        [1001],
      );
    });
    assert.equal(reads, 500);

    await eventually(filterIsBack);
    const seeds = range(9994, 1).map((n) => 1_000_000 + n * 37);
    assert.ok((await snapshot()).hasMany([...range(6, 1001), ...seeds]).every(Boolean));
    assert.ok((await databaseReadsOf(() => lookUpUnknown([...unknown, ...unknown]))) < 50);
  });

  test("while it cannot be rebuilt, products are still found", async () => {
    redis("SET", "products", "something else");
    for (const one of [...instances, ...instances]) {
      assert.equal((await one.get("products/1002")).name, "Hand trowel");
      assert.equal(await one.status("GET", "products/7"), 404);
      assert.equal(await one.status("GET", "products.bloom"), 503);
    }
    redis("DEL", "products");
    await eventually(filterIsBack);
  });

  test("products that are added around a loss are not turned away", async () => {
    const added = await together(12, async (at) => {
      const id = await sell(`Cutting ${at}`);
      if (at === 0) redis("DEL", "products");
      return id;
    });
    await eventually(filterIsBack);
    redis("DEL", "products");
    added.push(await sell("Latecomer"));
    await eventually(filterIsBack);
    assert.ok((await snapshot()).hasMany(added).every(Boolean));
    for (const one of instances) assert.equal((await one.get(`products?ids=${added}`)).length, 13);
  });

  test("a full Redis turns away no product", async () => {
    redis("CONFIG", "SET", "maxmemory", "1");
    try {
      assert.equal((await instances[0].get("products/1007400")).name, "Seed packet 200");
    } finally {
      redis("CONFIG", "SET", "maxmemory", "0");
    }
  });

  test("after Redis goes back to an older dump, no instance turns away a product", async () => {
    redis("SAVE");
    const id = await sell("Added since the dump");
    const lookUp = () => Promise.all(instances.map((one) => one.get(`products/${id}`)));
    await crashRedis(lookUp);
    await eventually(() => lookUp().then(filterIsBack));
    await lookUp();
    assert.ok((await snapshot()).has(id));
    assert.ok((await databaseReadsOf(() => lookUpUnknown(range(1000, 7_000_000)))) < 50);
  });
});
