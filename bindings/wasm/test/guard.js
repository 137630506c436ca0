// The guard's behaviour, which is the same in the process and through every client.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { failure, range } from "./builds.js";

const LOST = failure("ClaimLost");
const ownersCalls = ["extendAsync", "completeAsync", "releaseAsync"];

/** `fresh` gives a guard that has seen no key. */
export function testGuard(fresh) {
  test("guard: A, B, A; parts keep their boundaries; a key's type does not count", async () => {
    const guard = fresh();
    const long = "é".repeat(70_000);
    const distinct = ["A", "B", ["ab", "c"], ["a", "bc"], "abc", 42, ["", ""], "\ud800", long];
    for (const key of distinct) assert.equal(await guard.firstAsync(key), true);
    const same = [["A"], Buffer.from("B"), "42", 42n, [42], "\ufffd", Buffer.from(long)];
    for (const key of [...distinct, ...same]) assert.equal(await guard.firstAsync(key), false);
    assert.equal(await guard.firstAsync([Buffer.from("ab"), "c"]), false);
    assert.ok((await guard.claimAsync("A")).acquired);
  });

  test("guard: the four states, and binary results", async () => {
    const guard = fresh();
    const claim = (fingerprint) => guard.claimAsync(["pay", 7], { fingerprint });
    const flags = (each) => [each.status, each.acquired, each.inProgress, each.done, each.conflict];
    const [owner, second, other] = [await claim("f"), await claim(["f"]), await claim(null)];
    const result = Uint8Array.from(range(512));
    await owner.extendAsync();
    await owner.completeAsync(result);
    const replay = await claim("f");
    assert.deepEqual([owner, second, replay, other].map(flags), [
      ["acquired", true, false, false, false],
      ["in_progress", false, true, false, false],
      ["done", false, false, true, false],
      ["conflict", false, false, false, true],
    ]);
    assert.deepEqual([replay.result, owner.result], [result, null]);
    assert.ok((await claim("g")).conflict);
    for (const loser of [owner, second, replay, other]) {
      for (const call of ownersCalls) await assert.rejects(loser[call](), LOST);
      await loser[Symbol.asyncDispose]();
    }
    assert.equal(inspect(owner), "Claim { status: 'acquired' }");
    for (const text of [undefined, "布😀"]) {
      await (await guard.claimAsync(`key ${text}`)).completeAsync(text);
      const { result } = await guard.claimAsync(`key ${text}`);
      assert.equal(new TextDecoder().decode(result), text ?? "");
    }
  });

  test("guard: times end, and a late owner changes nothing", async () => {
    const guard = fresh();
    await guard.firstAsync("window", { ttl: 0.01 });
    await (await guard.claimAsync("result")).completeAsync("", { ttl: 0.01 });
    const [late, scoped] = [await guard.claimAsync("a"), await guard.claimAsync("b")];
    for (const claim of [late, scoped]) await claim.extendAsync({ lease: 0.01 });
    await sleep(30);
    assert.equal(await guard.firstAsync("window"), true);
    assert.ok((await guard.claimAsync("result")).acquired);
    const next = await guard.claimAsync("a");
    for (const call of ownersCalls) await assert.rejects(late[call](), LOST);
    await late[Symbol.asyncDispose]();
    await assert.rejects(scoped[Symbol.asyncDispose](), LOST);
    assert.ok((await guard.claimAsync("a")).inProgress);
    await next[Symbol.asyncDispose]();
    assert.ok((await guard.claimAsync("a")).acquired);
  });

  test("guard: of 200 at once, one wins", async () => {
    const guard = fresh();
    const firsts = await Promise.all(range(200, () => guard.firstAsync("key")));
    const claims = await Promise.all(range(200, () => guard.claimAsync("key")));
    assert.equal(firsts.filter(Boolean).length, 1);
    assert.equal(claims.filter((claim) => claim.acquired).length, 1);
  });
}
