// Each test has a process to itself, so that Wasm's memory starts small.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { BloomFilter } from "bloomwire";

const MB = 2 ** 20;

/** Runs `body` with the package and `args`, and gives what it returns. */
function alone(body, { flags = [], args = [] } = {}) {
  const call = `(${body})(require("bloomwire"), ...${JSON.stringify(args)})`;
  const script = `Promise.resolve(${call}).then((result) => console.log(JSON.stringify(result)))`;
  return JSON.parse(execFileSync(process.execPath, [...flags, "-e", script]));
}

const limitTo = (bytes) => [`--wasm-max-mem-pages=${bytes / 65536}`];

test("bytes stay valid when the memory grows", () => {
  const filter = new BloomFilter({ capacity: 100 });
  filter.add("é");
  const [bytes, bitmap] = [filter.toBytes(), filter.bitmap()];
  new BloomFilter({ capacity: 1e7 }).free();
  assert.ok(BloomFilter.fromBytes(bytes).has("é"));
  assert.deepEqual(BloomFilter.fromBitmap(bitmap, filter.params).hasMany(["é"]), [true]);
});

test("a million freed filters fit in 4 MB", () => {
  const made = alone(
    ({ BloomFilter }) => {
      const { params } = new BloomFilter({ capacity: 100 });
      let made = 0;
      while (made < 1e6) {
        const filter = new BloomFilter(params);
        made += filter.add(made) ? 1 : Infinity;
        filter[Symbol.dispose]();
      }
      return made;
    },
    { flags: limitTo(4 * MB) },
  );
  assert.equal(made, 1e6);
});

test("the collector frees forgotten filters", () => {
  const made = alone(
    async ({ BloomFilter }) => {
      let made = 0;
      for (; made < 30; made++) {
        new BloomFilter({ capacity: 1e6 }).add(made);
        await new Promise((resolve) => setTimeout(resolve));
        globalThis.gc();
      }
      return made;
    },
    { flags: ["--expose-gc", ...limitTo(16 * MB)] },
  );
  assert.equal(made, 30);
});

test("running out of memory is an error, and all still works", () => {
  const result = alone(
    ({ BloomFilter }) => {
      const first = new BloomFilter({ capacity: 100 });
      first.add("kept");
      const held = [];
      const codeOf = (call) => {
        try {
          for (;;) held.push(call());
        } catch (error) {
          return error.code;
        }
      };
      const codes = [1e10, 1e6, 1].map((capacity) => codeOf(() => new BloomFilter({ capacity })));
      codes.push(
        codeOf(() => first.copy()),
        codeOf(() => first.addMany(["new", "x".repeat(1e7)])),
      );
      const bytes = first.toBytes();
      for (const filter of held) filter.free();
      return [codes, BloomFilter.fromBytes(bytes).hasMany(["kept", "new"])];
    },
    { flags: limitTo(8 * MB) },
  );
  assert.deepEqual(result, [Array(5).fill("OutOfMemory"), [true, false]]);
});

test("filters work above 2 GiB, and past 2^32 bits", () => {
  const result = alone(({ BloomFilter }) => {
    const large = [1, 2].map(() => new BloomFilter({ capacity: 5.6e8 }));
    // Enough to use up the gaps below the large ones.
    const high = Array.from({ length: 2000 }, () => new BloomFilter({ capacity: 1000 })).at(-1);
    const keys = Array.from({ length: 500 }, (_, index) => `key ${index}`);
    keys.push("x".repeat(1e6));
    for (const filter of [...large, high]) filter.update(keys);
    return [
      ...[...large, BloomFilter.fromBytes(high.toBytes())].map((filter) =>
        keys.every((key) => filter.has(key)),
      ),
      large[0].equals(large[1]),
      keys.some((key) => large[1].positions(key)[0] > 2 ** 32),
    ];
  });
  assert.deepEqual(result, Array(5).fill(true));
});

test("loading makes no second copy", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "bloomwire-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "large.bloom");
  new BloomFilter({ capacity: 1, blocks: MB, rounds: 1 }).save(path);
  const growth = alone(
    ({ BloomFilter }, path) => {
      const before = process.memoryUsage.rss();
      BloomFilter.load(path);
      return process.memoryUsage.rss() - before;
    },
    { args: [path] },
  );
  assert.ok(growth < 96 * MB, `${growth} bytes`);
});
