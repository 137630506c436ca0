// The packed tarball, which tasks.sh has installed in an empty folder outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { brotliCompressSync, gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { range, vector } from "./builds.js";
import { launchChromium, serve } from "./hosts.js";

const folder = process.env.PROJECT;
const inFolder = (...names) => join(folder, ...names);
const write = (name, text) => fs.writeFileSync(inFolder(name), text);
const run = (command, ...args) => execFileSync(command, args, { cwd: folder, encoding: "utf8" });
const BROWSER = "/node_modules/bloomwire/dist/browser.js";

const golden = vector("golden.bloom");
const revalidations = [];
let published = golden;
const routes = {
  "/golden": () => [200, {}, golden],
  "/gzip": () => [200, { "content-encoding": "gzip" }, gzipSync(golden)],
  "/brotli": () => [200, { "content-encoding": "br" }, brotliCompressSync(golden)],
  "/file.gz": () => [200, {}, gzipSync(golden)],
  "/cut.gz": () => [200, {}, gzipSync(golden).subarray(0, 50)],
  "/dropped": () => [200, { "content-length": 9999, connection: "close" }, golden],
  "/missing": () => [404, {}, "<h1>Not found</h1>"],
  "/": () => [200, {}, "<!doctype html>"],
  "/policy": (url) => [
    200,
    { "content-security-policy": url.searchParams.get("is") },
    "<!doctype html>",
  ],
  "/cached"(_, { headers }) {
    const etag = `"${published.length}"`;
    revalidations.push(headers["if-none-match"] === etag ? 304 : 200);
    return [revalidations.at(-1), { etag, "cache-control": "max-age=3600" }, published];
  },
};
const server = await serve((request, response) => {
  const url = new URL(request.url, server.origin);
  const file = inFolder(url.pathname);
  const fromDisk = () => (fs.existsSync(file) ? [200, {}, fs.readFileSync(file)] : [404, {}, ""]);
  const [status, headers, body] = (routes[url.pathname] ?? fromDisk)(url, request);
  const type = file.endsWith(".js") ? "text/javascript" : "text/html";
  response.writeHead(status, { "content-type": type, ...headers }).end(body);
});
const browser = await launchChromium();
after(async () => {
  await browser.close();
  server.close();
});

async function open(path) {
  const page = await browser.newPage();
  await page.goto(server.origin + path);
  return page;
}

/** Every host runs this, as source. */
async function exercise(BloomFilter, origin) {
  const filter = await BloomFilter.fetch(`${origin}/golden`);
  const long = "布😀".repeat(100);
  return [
    filter.add(long),
    ...filter.hasMany(["hello", "布隆过滤器", long, "other"]),
    filter.has(42),
  ].join();
}
const EXPECTED = "true,true,true,true,false,true";
const exercising = (specifier, then) =>
  `import { BloomFilter } from "${specifier}";
   const exercise = () => (${exercise})(BloomFilter, "${server.origin}");
   ${then}`;
const SHOW = "exercise().catch(String).then((text) => (document.title = text));";
const POST = "exercise().catch(String).then((text) => postMessage(text));";
const SERVER = 'console.log(BloomFilter.growing().add("key"));';
const pageWith = (script) =>
  `<!doctype html><meta charset="utf-8"><script type="module" src="${script}"></script>`;

async function assertShows(path) {
  const page = await open(path);
  await page.waitForFunction(() => document.title);
  assert.equal(await page.title(), EXPECTED);
}

test("the browser's download is under 30 KB", () => {
  const size = gzipSync(fs.readFileSync(inFolder(BROWSER))).length;
  assert.ok(size <= 29_500, `${size} bytes`);
});

test("import, require and bloomwire/full are one module in Node", () => {
  write(
    "same.cjs",
    `Promise.all([require("bloomwire/full"), import("bloomwire"), import("bloomwire/full")]).then(
    (all) => console.log(all.every(({ BloomFilter }) => BloomFilter === require("bloomwire").BloomFilter)));`,
  );
  assert.equal(run("node", "same.cjs"), "true\n");
});

function compile(...files) {
  const flags = "--strict --target es2022 --lib es2022,dom,esnext.disposable --module node16";
  run("tsc", "--skipDefaultLibCheck", ...flags.split(" "), ...files);
}

test("TypeScript consumers compile and run", () => {
  const source = `import { BloomFilter, BloomwireError, type Key } from "bloomwire";
    import { Params } from "bloomwire/full";
    const keys: Key[] = ["a", 1, new Uint8Array(1)];
    const kept = new BloomFilter(new Params({ capacity: 10 }));
    {
      using filter = kept;
      const fresh: boolean[] = filter.addMany(keys);
      console.log(fresh.join());
    }
    try {
      // @ts-expect-error A lone string is no batch.
      kept.update("abc");
    } catch (error) {
      if (error instanceof BloomwireError) console.log(error.code);
    }`;
  for (const name of ["typed.mts", "typed.cts"]) write(name, source);
  compile("typed.mts", "typed.cts");
  for (const name of ["typed.mjs", "typed.cjs"])
    assert.equal(run("node", name), "true,true,true\nInvalidArgument\n");
  write(
    "plain.ts",
    `import { BloomFilter } from "bloomwire"; new BloomFilter({ capacity: 1 }).has(1);`,
  );
  run(
    "tsc",
    "--strict",
    "--noEmit",
    "--skipDefaultLibCheck",
    "--target",
    "es2020",
    "--module",
    "preserve",
    "plain.ts",
  );
});

test("`await using` releases a claim, and keeps the body's error", () => {
  write(
    "scoped.mts",
    `import { Guard } from "bloomwire";
    const guard = Guard.local();
    for (const lease of [30, 0.001]) {
      try {
        await using claim = await guard.claimAsync(["stock", 1] as const, { lease });
        await new Promise((resolve) => setTimeout(resolve, 10));
        throw new Error(claim.status);
      } catch (error: any) {
        console.log((error.suppressed ?? error).message, error.error?.code);
      }
    }`,
  );
  compile("scoped.mts");
  assert.equal(run("node", "scoped.mjs"), "acquired undefined\nacquired ClaimLost\n");
});

test("the types take each Redis client, and no pipeline", () => {
  const from = (name) => JSON.stringify(resolve("node_modules", name));
  write(
    "clients.ts",
    `import { RedisFilter } from "bloomwire";
    import { Cluster, Redis } from ${from("ioredis")};
    import { createClient, createClientPool, createCluster } from ${from("redis")};
    const node = [createClient(), createClientPool(), createCluster({ rootNodes: [] })] as const;
    for (const client of [...node, new Redis(), new Cluster([])] as const) {
      RedisFilter.openRedisson(client, Buffer.from("a"), { codec: "kryo5", keyType: "long" });
      // @ts-expect-error
      RedisFilter.openRedisson(client, "a", { codec: "kryo" });
      RedisFilter.create(client, "a", { capacity: 1, async *source() { yield "key"; } });
    }
    // @ts-expect-error
    RedisFilter.open(new Redis().pipeline(), "a");`,
  );
  run(
    "tsc",
    "--strict",
    "--noEmit",
    "--skipLibCheck",
    "--target",
    "es2022",
    "--module",
    "preserve",
    "clients.ts",
  );
});

test("a plain module script, with either build", async () => {
  for (const [index, file] of [BROWSER, BROWSER.replace(".js", "-full.js")].entries()) {
    write(`plain${index}.js`, exercising(file, SHOW));
    write("plain.html", pageWith(`plain${index}.js`));
    await assertShows("/plain.html");
  }
});

/** Runs in the page. */
async function askForeign({ BloomFilter }, { chunks, prefix, added, probed }) {
  const stored = await BloomFilter.fetch("/redisson.bloom");
  const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
  const dumped = BloomFilter.fromRedisBloom(chunks.map(([at, hex]) => [at, bytes(hex)]));
  const keys = Array.from({ length: added + probed }, (_, index) => prefix + index);
  return [
    stored.params.codec,
    stored.has("hello"),
    ...stored.hasMany(["布😀", "\ud800", "\ufffd", "other"]),
    dumped.hasMany(keys).flatMap((found, index) => (found ? [index] : [])),
  ];
}

test("a page reads Redisson's and RedisBloom's filters through bloomwire/full alone", async () => {
  const { BloomFilter } = await import("bloomwire");
  const filter = BloomFilter.redisson({
    capacity: 1000,
    errorRate: 0.01,
    codec: "kryo5",
    keyType: "string",
  });
  filter.update(["hello", "布😀", "\ud800"]);
  filter.save(inFolder("redisson.bloom"));
  const [dump] = JSON.parse(vector("redisbloom.json"));
  async function answersOf(specifier) {
    const contents = `import * as all from "${specifier}"; globalThis.ask = (dump) => (${askForeign})(all, dump);`;
    const stdin = { contents, resolveDir: folder };
    const { outputFiles } = await esbuild.build({ stdin, bundle: true, write: false });
    const page = await open("/");
    await page.addScriptTag({ content: outputFiles[0].text });
    return page.evaluate((dump) => globalThis.ask(dump), dump);
  }
  const found = [...range(dump.added), ...dump.false_positives];
  assert.deepEqual(await answersOf("bloomwire/full"), [
    "kryo5",
    true,
    true,
    true,
    false,
    false,
    found,
  ]);
  await assert.rejects(answersOf("bloomwire"), /import "bloomwire\/full"/);
});

test("a Web Worker", async () => {
  write("worker.js", exercising(BROWSER, POST));
  write(
    "start.js",
    `new Worker("worker.js", { type: "module" }).onmessage = ({ data }) => (document.title = data);`,
  );
  write("worker.html", pageWith("start.js"));
  await assertShows("/worker.html");
});

test("Vite, with no configuration", async () => {
  write("main.js", exercising("bloomwire", SHOW));
  write("index.html", pageWith("/main.js"));
  await vite.build({ root: folder, base: "./", logLevel: "error" });
  await assertShows("/dist/index.html");
});

test("webpack, with no configuration", async () => {
  write("entry.js", exercising("bloomwire", SHOW));
  const stats = await promisify(webpack)({
    mode: "production",
    context: folder,
    entry: "./entry.js",
    output: { path: inFolder("packed") },
  });
  assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings], []);
  write("packed.html", pageWith("packed/main.js"));
  await assertShows("/packed.html");
});

test("a bundle for Node carries its Wasm, and ignores a file of that name", async () => {
  write("server.js", `import { BloomFilter } from "bloomwire"; ${SERVER}`);
  const entry = inFolder("server.js");
  await esbuild.build({
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    outfile: inFolder("server/esbuild.js"),
  });
  const output = { path: inFolder("server"), filename: "webpack.js" };
  const stats = await promisify(webpack)({ mode: "none", target: "node", entry, output });
  assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings], []);
  fs.copyFileSync(inFolder("node_modules/bloomwire/dist/small.wasm"), inFolder("server/full.wasm"));
  for (const name of ["esbuild.js", "webpack.js"])
    assert.equal(run("node", `server/${name}`), "true\n");
});

test("Node needs only the package's scripts", () => {
  const filter = (path) => !path.endsWith(".wasm");
  fs.cpSync(inFolder("node_modules/bloomwire/dist"), inFolder("scripts"), {
    recursive: true,
    filter,
  });
  assert.equal(
    run("node", "-e", `const { BloomFilter } = require("./scripts/node.cjs"); ${SERVER}`),
    "true\n",
  );
});

test("a policy that forbids Wasm gives an error that names the directive", async () => {
  write("guarded.js", exercising(BROWSER, SHOW));
  async function titleUnder(policy) {
    const page = await open(`/policy?is=${encodeURIComponent(policy)}`);
    await page.evaluate(() => import("/guarded.js").then(() => {}));
    while (!(await page.title())) await page.waitForTimeout(20);
    return page.title();
  }
  assert.match(
    await titleUnder("script-src 'self'"),
    /^BloomwireError.*'wasm-unsafe-eval' in script-src/,
  );
  assert.equal(await titleUnder("script-src 'self' 'wasm-unsafe-eval'"), EXPECTED);
});

async function fetchEach([specifier, origin]) {
  const { BloomFilter } = await import(specifier);
  const outcome = (path, init) =>
    BloomFilter.fetch(origin + path, init).then(
      (filter) => filter.has("hello"),
      ({ name, code, status }) => (name === "BloomwireError" ? (status ?? code) : name),
    );
  const paths = ["/gzip", "/brotli", "/file.gz", "/cut.gz", "/dropped", "/missing", "/"];
  return Promise.all([
    ...paths.map((path) => outcome(path)),
    outcome("/golden", { signal: AbortSignal.abort() }),
  ]);
}

test("fetch reads compressed responses, and tells failures apart", async () => {
  const expected = [true, true, true, "Format", "Io", 404, "Format", "AbortError"];
  assert.deepEqual(await (await open("/")).evaluate(fetchEach, [BROWSER, server.origin]), expected);
  assert.deepEqual(await fetchEach(["bloomwire", server.origin]), expected);
});

test("fetch revalidates a cached filter", async () => {
  const page = await open("/");
  const capacity = (init) =>
    page.evaluate(
      async ([specifier, init]) => {
        const { BloomFilter } = await import(specifier);
        return (await BloomFilter.fetch("/cached", init)).params.capacity;
      },
      [BROWSER, init],
    );
  assert.deepEqual([await capacity(), await capacity()], [100, 100]);
  published = new (await import("bloomwire")).BloomFilter({ capacity: 5000 }).toBytes();
  assert.deepEqual([await capacity({ cache: "default" }), await capacity()], [100, 5000]);
  assert.deepEqual(revalidations, [200, 304, 200]);
});

for (const [specifier, wasm, date] of [
  ["bloomwire", "small.wasm", "2024-01-01"],
  ["bloomwire", "small.wasm", "2025-01-01"],
  ["bloomwire/full", "full.wasm", "2026-01-01"],
]) {
  test(`workerd runs ${specifier} as of ${date}`, { timeout: 30_000 }, async (context) => {
    const contents = exercising(
      specifier,
      "export default { fetch: async () => new Response(await exercise().catch(String)) };",
    );
    // As Wrangler bundles: by the `workerd` condition, with Wasm as a module of its own.
    await esbuild.build({
      stdin: { contents, resolveDir: folder },
      bundle: true,
      format: "esm",
      conditions: ["workerd"],
      external: ["*.wasm"],
      outfile: inFolder("edge.js"),
    });
    write(
      "edge.capnp",
      `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (
        services = [
          (name = "origin", external = (address = "${new URL(server.origin).host}", http = ())),
          (name = "main", worker = (compatibilityDate = "${date}", globalOutbound = "origin", modules = [
            (name = "edge.js", esModule = embed "edge.js"),
            (name = "${wasm}", wasm = embed "node_modules/bloomwire/dist/${wasm}")]))],
        sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")]);`,
    );
    const binary = (await import("workerd")).default.default;
    const workerd = spawn(binary, ["serve", "--control-fd=3", "edge.capnp"], {
      cwd: folder,
      stdio: ["ignore", "inherit", "inherit", "pipe"],
    });
    context.after(() => workerd.kill("SIGKILL"));
    const { port } = JSON.parse((await once(workerd.stdio[3], "data"))[0]);
    assert.equal(await (await fetch(`http://127.0.0.1:${port}`)).text(), EXPECTED);
  });
}
