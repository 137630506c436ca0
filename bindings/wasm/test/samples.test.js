// Every `js` and `cjs` sample on every page, against the installed package.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { basename, join, resolve } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { vector } from "./builds.js";
import { serve } from "./hosts.js";
import { relayedRedis } from "./servers.js";

const root = join(process.env.PROJECT, "samples");
const redis = await relayedRedis();
const web = await serve((_, response) => response.end(vector("golden.bloom")));
after(() => (web.close(), redis.stop()));
fs.mkdirSync(join(root, "node_modules"), { recursive: true });
fs.symlinkSync(resolve("node_modules/redis"), join(root, "node_modules/redis"));

const CLIENT = `createClient(${JSON.stringify({ socket: redis.socket })})`;
/** The names that samples leave to the reader. */
const PRELUDE = `
  const { createClient } = await import("redis");
  const { RedisFilter } = await import("bloomwire");
  const client = await ${CLIENT}.connect();
  const options = { capacity: 1000, errorRate: 0.01, codec: "kryo5", keyType: "string" };
  await (await RedisFilter.createRedisson(client, "boolFilter:user", options)).addAsync("16987544");
  Object.assign(globalThis, { client, user: 1, post: 2, idempotencyKey: "key", body: "{}" });
  Object.assign(globalThis, { countLike() {}, charge: async () => ({}), replay() {} });`;
fs.writeFileSync(join(root, "prelude.mjs"), PRELUDE);

/** Points a sample at our servers, and makes each result that a comment gives an assertion. */
function runnable(sample) {
  assert.doesNotMatch(sample, /ioredis|create(Cluster|ClientPool|Sentinel)|createClient\([^)]/);
  const code = sample
    .replaceAll("createClient()", CLIENT)
    .replace(/(?<=fetch\(")https?:\/\/[^/]+/g, web.origin)
    .replace(
      /^(?:console\.log)?(.+); \/\/ (true|false|\[.*\]).*/gm,
      'process.getBuiltinModule("assert").deepStrictEqual($1, $2);',
    );
  // Node 20 has no `using`, and a client that is left open would keep the process alive.
  return `${transformSync(code, { target: "node20" }).code}; process.exit();`;
}

for (const [language, extension] of Object.entries({ js: "mjs", cjs: "cjs" })) {
  const listed = execFileSync("python3", ["../../scripts/samples.py", language, root]);
  for (const path of String(listed).trim().split("\n")) {
    test(basename(path), async () => {
      const [sample, cwd] = [fs.readFileSync(path, "utf8"), fs.mkdtempSync(`${path}-`)];
      const script = join(cwd, `sample.${extension}`);
      fs.writeFileSync(script, runnable(sample));
      const prelude = /\bclient\b/.test(sample) ? ["--import", "../prelude.mjs"] : [];
      const { stdout } = await promisify(execFile)(process.execPath, [...prelude, script], { cwd });
      if (!basename(path).startsWith("README-")) return;
      const hash = createHash("sha256").update(fs.readFileSync(join(cwd, "seen.bloom")));
      assert.equal(stdout, "true\n");
      assert.equal(hash.digest("hex"), String(vector("readme.sha256")).trim());
    });
  }
}
