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

test("100,000 freed filters fit in 4 MB", () => {
  const made = alone(
    ({ BloomFilter }) => {
      const { params } = new BloomFilter({ capacity: 100 });
      let made = 0;
      while (made < 1e5) {
        const filter = new BloomFilter(params);
        made += filter.add(made) ? 1 : Infinity;
        filter[Symbol.dispose]();
      }
      return made;
    },
    { flags: limitTo(4 * MB) },
  );
  assert.equal(made, 1e5);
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

test("answers stay right while growth moves the memory", () => {
  const counts = alone(({ BloomFilter }) => {
    const filter = BloomFilter.growing({ errorRate: 1e-9 });
    const keys = Array.from({ length: 4e5 }, (_, index) => `key ${index}`);
    const singly = keys.slice(0, 1e5).filter((key) => filter.add(key));
    const answers = [singly, filter.addMany(keys), filter.hasMany(keys)];
    return answers.map((each) => each.filter(Boolean).length);
  });
  assert.deepEqual(counts, [1e5, 3e5, 4e5]);
});

test("no room to grow is an error, however narrowly a layer fits", () => {
  const outcomes = alone(
    ({ BloomFilter }) => {
      const held = [];
      try {
        for (;;) held.push(new BloomFilter({ capacity: 1, blocks: 32, rounds: 1 }));
      } catch {
        for (const filter of held.splice(-20)) filter.free();
      }
      const keys = Int32Array.from({ length: 1e5 }, (_, index) => index);
      const calls = [
        (filter) => filter.update(keys),
        (filter) => filter.addMany(keys),
        (filter) => keys.forEach((key) => filter.add(key)),
      ];
      // Each round has 2 KB more room than the last.
      return held
        .splice(-120)
        .reverse()
        .map((spare, round) => {
          spare.free();
          const filter = BloomFilter.growing({ initialCapacity: 1000 });
          try {
            calls[round % calls.length](filter);
            return "it fitted";
          } catch (error) {
            const kept = filter.hasMany(keys.subarray(0, filter.stats().estimatedCount));
            return `${error.code} ${kept.length >= 1000 && kept.every(Boolean)}`;
          } finally {
            filter.free();
          }
        });
    },
    { flags: limitTo(4 * MB) },
  );
  assert.deepEqual([...new Set(outcomes)], ["OutOfMemory true"]);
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

test("a filter of 2 GiB is refused", () => {
  const make = () => new BloomFilter({ capacity: 1, blocks: 2 ** 25, rounds: 1 });
  assert.throws(make, { code: "OutOfMemory", message: /2147483648 bytes/ });
});

test("a cap on addresses gives an error whose advice works", () => {
  const script = `try { new (require("bloomwire").BloomFilter)({ capacity: 9 }); console.log("made") }
    catch (error) { console.log(error.code, error.message) }`;
  const capped = (...flags) => {
    const words = ["-c", 'ulimit -v 4000000 && exec "$@"', "sh", process.execPath, ...flags];
    return String(execFileSync("sh", [...words, "-e", script]));
  };
  // Newer Nodes turn the handler off by themselves.
  assert.match(capped(), /^made|^OutOfMemory .* --disable-wasm-trap-handler/);
  assert.equal(capped("--disable-wasm-trap-handler"), "made\n");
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
