import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  Visitor,
  countOf,
  eventually,
  filterIsBack,
  redis,
  sell,
  shopper,
  stockOf,
  together,
} from "./shop.js";

const isReplay = ({ headers }) => headers.get("Idempotent-Replayed") === "true";
const claims = () => redis("KEYS", "*:claim:*").split("\n").filter(Boolean);

describe("checkout", () => {
  test("200 identical checkouts at once, on two instances, make one order", async (t) => {
    const [me, id] = [await shopper(), await sell("Bulbs", 1000)];
    await me.ok("PUT", `cart/${id}`, { quantity: 2 });
    const replies = await together(200, () => me.buy({ [id]: 2 }, "one-key"));

    const orders = await me.get("orders");
    assert.deepEqual(
      orders.map(({ cents }) => cents),
      [1000],
    );
    assert.equal(await stockOf(id), 998);
    assert.deepEqual(await me.get("cart"), []);

    const placed = replies.filter(({ status }) => status === 201);
    assert.equal(placed.filter((reply) => !isReplay(reply)).length, 1);
    for (const { body } of placed) assert.deepEqual(body, orders[0]);
    assert.equal(placed.length + countOf(replies, 409), 200);
    // The guard stopped them, and not the table's unique constraint.
    assert.ok(!replies.some(({ body }) => body.detail === "That order was already placed."));
    t.diagnostic(`${placed.length - 1} replays, ${countOf(replies, 409)} told to wait`);
  });

  test("a key replays its order, fits one request, and belongs to its shopper", async () => {
    const [me, other] = await together(2, () => shopper());
    const first = await me.buy({ 1005: 1 }, "key");
    const again = await me.buy({ 1005: 1 }, '"key"');
    assert.deepEqual([again.status, again.body, isReplay(again)], [201, first.body, true]);
    assert.equal((await me.buy({ 1005: 2 }, "key")).status, 422);
    assert.equal(await me.status("POST", "orders", { items: { 1005: 1 } }), 400);
    const theirs = await other.buy({ 1005: 1 }, "key");
    assert.deepEqual([theirs.status, isReplay(theirs)], [201, false]);
  });

  test("a key that Redis forgot still makes no second order", async () => {
    const me = await shopper();
    await me.buy({ 1005: 1 }, "key");
    redis("DEL", ...claims());
    assert.match((await me.buy({ 1005: 1 }, "key")).body.detail, /already placed/);
    assert.equal((await me.get("orders")).length, 1);
  });

  test("30 shoppers race for the last five, and five get one", async () => {
    const [scarce, plentiful] = [await sell("Orchid", 5), await sell("Moss", 100)];
    const shoppers = await together(30, () => shopper());
    const replies = await together(30, (at) => {
      shoppers[at].turn = at;
      return shoppers[at].buy({ [scarce]: 1, [plentiful]: 1 });
    });
    assert.deepEqual([countOf(replies, 201), countOf(replies, 409)], [5, 25]);
    assert.deepEqual([await stockOf(scarce), await stockOf(plentiful)], [0, 95]);
  });

  test("while Redis refuses everything, checkout gives 503 and look-ups go on", async () => {
    const me = await shopper();
    redis("ACL", "SETUSER", "default", "-@all", "+acl");
    try {
      assert.equal((await me.buy({ 1005: 1 }, "key")).status, 503);
      assert.equal((await new Visitor().get("products/1005")).name, "Jute twine");
    } finally {
      redis("ACL", "SETUSER", "default", "+@all");
    }
    await eventually(filterIsBack);
    assert.equal((await me.buy({ 1005: 1 }, "key")).status, 201);
    assert.equal((await me.get("orders")).length, 1);
  });

  test("a refused order takes nothing", async () => {
    const me = await shopper();
    const before = await stockOf(1002);
    assert.match((await me.buy({ 1002: 1, 1006: 6 })).body.detail, /Glass cloche: 5 left/);
    for (const items of [{}, null, { 1002: 0 }, { 1002: -1 }, { 1002: null }]) {
      assert.equal((await me.buy(items)).status, 400);
    }
    assert.equal((await me.buy({ 1002: 1, 7: 1 })).status, 404);
    assert.deepEqual([await stockOf(1002), await me.get("orders")], [before, []]);
  });
});
