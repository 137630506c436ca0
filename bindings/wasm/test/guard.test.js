// The local guard, and the checks of input. redis.test.js runs the shared suite on each client.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Guard } from "bloomwire";
import * as small from "../dist/browser.js";
import { failure } from "./builds.js";
import { testGuard } from "./guard.js";

const INVALID = failure("InvalidArgument");

testGuard(() => Guard.local());

test("a full local guard refuses, and forgets nothing", async () => {
  const guard = Guard.local({ maxKeys: 2, maxResultBytes: 4 });
  const full = failure("RedisFull", /local guard/);
  await guard.firstAsync("a");
  const claim = await guard.claimAsync("b");
  await assert.rejects(guard.firstAsync("c"), full);
  await assert.rejects(claim.completeAsync("12345"), full);
  assert.equal(await guard.firstAsync("a"), false);
  await claim[Symbol.asyncDispose]();
  assert.equal(await guard.firstAsync("c"), true);
});

test("bad input is refused, and leaves a claim as it was", async () => {
  const guard = Guard.local();
  for (const key of [null, undefined, 1.5, {}, ["a", null], [["a"]], new Array(2)]) {
    await assert.rejects(guard.firstAsync(key), TypeError);
    await assert.rejects(guard.claimAsync("a", { fingerprint: [key] }), TypeError);
  }
  for (const key of ["", [], [""], 2n ** 64n]) await assert.rejects(guard.firstAsync(key), INVALID);
  for (const ttl of [0, -1, NaN, Infinity]) {
    await assert.rejects(guard.firstAsync("a", { ttl }), INVALID);
  }
  for (const options of [60, { ttl: "60" }, { lease: 60 }]) {
    await assert.rejects(guard.firstAsync("a", options), TypeError);
  }
  const claim = await guard.claimAsync("a");
  await assert.rejects(claim.completeAsync({ paid: true }), TypeError);
  await assert.rejects(claim.completeAsync(new Uint8Array(17 << 20)), INVALID);
  await claim.completeAsync(new Uint8Array(16 << 20));
  assert.equal((await guard.claimAsync("a")).result.length, 16 << 20);
  assert.throws(() => new Guard(), TypeError);
  assert.throws(() => Guard.local({ maxKeys: 2 ** 32 + 1 }), INVALID);
});

test("the small build names the full one", () => {
  for (const make of [() => new small.Guard(), () => small.Guard.local()]) {
    assert.throws(make, failure("Unsupported", /bloomwire\/full/));
  }
});
