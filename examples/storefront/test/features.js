import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { Visitor, countOf, range, redis, sell, shopper, together } from "./shop.js";

const ids = (shoppers) => shoppers.map(({ id }) => id);

describe("features", () => {
  test("a shopper is a session that both instances know, not a name", async () => {
    const [first, namesake] = [await shopper("Ash"), await shopper("Ash")];
    assert.notEqual(first.id, namesake.id);
    assert.deepEqual(ids([await first.get("me"), await first.get("me")]), [first.id, first.id]);
    await first.ok("PUT", "cart/1001", { quantity: 1 });
    assert.deepEqual(await namesake.get("cart"), []);

    const stranger = new Visitor();
    assert.equal(await stranger.status("GET", "cart"), 401);
    assert.equal(await stranger.status("PUT", "products/1001/likes"), 401);
    assert.equal(await stranger.status("POST", "products/1001/comments", { text: "Hi" }), 401);
    assert.equal((await stranger.buy({ 1001: 1 })).status, 401);
  });

  test("a cart sets and removes quantities", async () => {
    const me = await shopper();
    for (const [id, quantity] of [
      [1002, 1],
      [1001, 3],
      [1002, 2],
      [1001, 0],
    ]) {
      await me.ok("PUT", `cart/${id}`, { quantity });
    }
    const product = { id: 1002, name: "Hand trowel", cents: 1250 };
    assert.deepEqual(await me.get("cart"), [{ product, quantity: 2 }]);
    assert.equal(redis("HGET", `cart:${me.id}`, "1002"), "2");
  });

  test("bad input is refused with its cause", async () => {
    const me = await shopper();
    for (const [status, cause, ...request] of [
      [400, /1 to 40/, "POST", "shoppers", { name: " " }],
      [400, /0 to 99/, "PUT", "cart/1001", { quantity: -1 }],
      [400, /0 to 99/, "PUT", "cart/1001", {}],
      [400, /read/, "PUT", "cart/1001", { quantity: 1.5 }],
      [404, /no product 7/, "PUT", "cart/7", { quantity: 1 }],
      [404, /no product 7/, "PUT", "products/7/likes"],
      [400, /abc/, "GET", "products/abc"],
      [400, /up to 500/, "GET", `products?ids=${range(501)}`],
      [400, /up to 500/, "GET", "products?ids=1,,2"],
      [400, /1 to 500/, "POST", "products/1001/comments", { text: "x".repeat(501) }],
      [400, /yourself/, "PUT", `follows/${me.id}`],
      [404, /no shopper/, "PUT", "follows/999999"],
      [400, /not an e-mail/, "POST", "codes", { email: "nowhere" }],
      [403, /Verify/, "POST", "products", { name: "Rake", cents: 1, stock: 1 }],
    ]) {
      const reply = await me.send(...request);
      assert.equal(reply.status, status, request[1]);
      assert.match(reply.body.detail, cause);
    }
  });

  test("a like counts once for each shopper, and the top ten is in order", async () => {
    const fans = await together(3, () => shopper());
    const products = range(12, 1).map((n) => 1_000_000 + n * 37);
    await together(20, () => fans[0].ok("PUT", `products/${products[0]}/likes`));
    assert.deepEqual(await fans[1].get(`products/${products[0]}/likes`), { likes: 1, mine: false });

    for (const id of products) await fans[0].ok("PUT", `products/${id}/likes`);
    for (const fan of fans) await fan.ok("PUT", `products/${products[4]}/likes`);
    for (const fan of fans) await fan.ok("PUT", `products/${products[7]}/likes`);
    await together(2, () => fans[2].ok("DELETE", `products/${products[4]}/likes`));
    const top = await fans[0].get("top");
    assert.deepEqual(
      top.map(({ likes }) => likes),
      [3, 2, 1, 1, 1, 1, 1, 1, 1, 1],
    );
    assert.deepEqual(ids([top[0].product, top[1].product]), [products[7], products[4]]);
  });

  test("the latest 100 comments are kept", async () => {
    const me = await shopper();
    for (const n of range(105)) await me.ok("POST", "products/1003/comments", { text: `№ ${n}` });
    const texts = (await me.get("products/1003/comments")).map(({ text }) => text);
    assert.deepEqual(
      texts,
      range(100).map((n) => `№ ${104 - n}`),
    );
    assert.equal(redis("LLEN", "comments:1003"), "100");
  });

  test("a repeated comment is stopped, but not another's or one elsewhere", async () => {
    const [me, other] = await together(2, () => shopper());
    const post = (who, id) => who.send("POST", `products/${id}/comments`, { text: "Sturdy" });
    assert.equal(countOf(await together(16, () => post(me, 1004)), 201), 1);
    assert.equal(countOf([await post(me, 1005), await post(other, 1004)], 201), 2);
    assert.equal((await me.get("products/1004/comments")).length, 2);
  });

  test("follows give common follows and suggestions", async () => {
    const [me, friend, shared, further] = await together(4, () => shopper());
    assert.deepEqual(await me.get("suggestions"), []);
    for (const { id } of [friend, shared]) await me.ok("PUT", `follows/${id}`);
    for (const { id } of [me, shared, further]) await friend.ok("PUT", `follows/${id}`);
    assert.deepEqual(ids(await me.get(`follows/${friend.id}/common`)), [shared.id]);
    assert.deepEqual(ids(await me.get("suggestions")), [further.id]);
    assert.deepEqual(ids(await me.ok("DELETE", `follows/${friend.id}`)), [shared.id]);
    assert.deepEqual(await me.get("suggestions"), []);
  });

  test("a code works once, and only for its shopper", async () => {
    const [me, other] = await together(2, () => shopper());
    const code = await me.askForCode();
    assert.equal(await other.status("POST", "codes/check", { code }), 410);
    await together(4, () => me.send("POST", "codes/check", { code: "000000" }));
    const replies = await together(10, () => me.send("POST", "codes/check", { code }));
    assert.deepEqual([countOf(replies, 200), countOf(replies, 410)], [1, 9]);
    assert.equal((await me.get("me")).verified, true);
  });

  test("a code allows five wrong guesses, even at once", async () => {
    const me = await shopper();
    const code = await me.askForCode();
    const replies = await together(20, () => me.send("POST", "codes/check", { code: "000000" }));
    assert.deepEqual([countOf(replies, 400), countOf(replies, 410)], [5, 15]);
    assert.equal(await me.status("POST", "codes/check", { code }), 410);
  });

  test("a code expires after five minutes, and an address gets one a minute", async () => {
    const [me, other] = await together(2, () => shopper());
    const { code, notice } = await me.ok("POST", "codes", { email: "once@example.com" });
    assert.match(notice, /sends no e-mail/);
    const left = Number(redis("TTL", `code:${me.id}`));
    assert.ok(left > 270 && left <= 300, `${left} seconds`);
    assert.equal(await other.status("POST", "codes", { email: "Once@example.com" }), 429);
    redis("PEXPIRE", `code:${me.id}`, "0");
    assert.equal(await me.status("POST", "codes/check", { code }), 410);
  });

  test("a new product is found at once on both instances", async () => {
    const id = await sell("Dibber");
    for (const at of [0, 1])
      assert.equal((await new Visitor(at).get(`products/${id}`)).name, "Dibber");
  });
});
