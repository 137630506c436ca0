// Makes dist/ from js/ and from the Wasm and declarations in build/.

import assert from "node:assert";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

function bundle(outfile, entry, variant, platform) {
  const host = platform === "node" ? "node" : "web";
  const modules = {
    "#glue": { path: resolve(variant === "full" ? "build/full/tuned.js" : "build/small/glue.js") },
    "#error": { path: resolve("js/error.ts") },
    "#files": { path: resolve(`js/${host}/files.ts`) },
    "#encoder": { path: resolve(`js/${host}/encoder.ts`) },
    "#wasm-text": { path: resolve(`build/${variant}/text.json`) },
    "#wasm-base64": { path: "./wasm.cjs", external: true },
    "#wasm-module": { path: `./${variant}.wasm`, external: true },
  };
  if (variant === "small") {
    modules["./redis/filter.js"] = { path: resolve("js/redis/left-out.ts") };
    modules["./guard/index.js"] = { path: resolve("js/guard/left-out.ts") };
    modules["./foreign/index.js"] = { path: resolve("js/foreign/left-out.ts") };
    modules["./layered/index.js"] = { path: resolve("js/layered/left-out.ts") };
  }
  const setup = (plugin) => plugin.onResolve({ filter: /./ }, ({ path }) => modules[path]);
  return build({
    entryPoints: [`js/entries/${entry}.ts`],
    outfile: `dist/${outfile}`,
    bundle: true,
    platform,
    format: platform === "node" ? "cjs" : "esm",
    target: "es2022",
    minify: platform === "browser",
    // Only the glue has either: a warning of a call that we never make, and its private names.
    drop: ["console"],
    mangleProps: platform === "browser" ? /^__(wbg_ptr|wrap|destroy_into_raw)$/ : undefined,
    tsconfigRaw: {},
    plugins: [{ name: "variant", setup }],
  });
}

/** The glue reads results through this. Its own asks Wasm for the buffer each time, in Node 20. */
function withCachedDataView(glue) {
  const own = /^function getDataViewMemory0\(\) \{.*?^\}/ms;
  assert.match(glue, own);
  return glue.replace(
    own,
    `let viewedBytes;
    function getDataViewMemory0() {
      const bytes = getUint8ArrayMemory0();
      if (bytes !== viewedBytes) cachedDataViewMemory0 = new DataView((viewedBytes = bytes).buffer);
      return cachedDataViewMemory0;
    }`,
  );
}

writeFileSync(
  "build/full/tuned.js",
  withCachedDataView(readFileSync("build/full/glue.js", "utf8")),
);
rmSync("dist", { recursive: true, force: true });
for (const folder of ["foreign", "guard", "layered", "redis"])
  mkdirSync(`dist/types/${folder}`, { recursive: true });
await build({ entryPoints: ["js/embedding.ts"], outdir: "build" });
const { encode } = await import("../build/embedding.js");
for (const variant of ["small", "full"]) {
  const bytes = readFileSync(`build/${variant}/glue_bg.wasm`);
  writeFileSync(`build/${variant}/text.json`, JSON.stringify(encode(bytes)));
  writeFileSync(`dist/${variant}.wasm`, bytes);
}
const base64 = readFileSync("dist/full.wasm", "base64");
writeFileSync("dist/wasm.cjs", `module.exports = "${base64}";\n`);
await Promise.all([
  bundle("browser.js", "embedded", "small", "browser"),
  bundle("browser-full.js", "embedded", "full", "browser"),
  bundle("workerd.js", "workerd", "small", "browser"),
  bundle("workerd-full.js", "workerd", "full", "browser"),
  bundle("node.cjs", "node", "full", "node"),
]);

// `import` goes through the CommonJS build, so that a process has one instance and one class.
// Node scans what is imported for its exports, which is slow, so a few lines stand between.
const names = Object.keys(await import("../dist/browser.js"));
const assignments = names.map((name) => `exports.${name} = all.${name};\n`).join("");
writeFileSync("dist/names.cjs", `const all = require("./node.cjs");\n${assignments}`);
writeFileSync("dist/node.js", `export { ${names.join(", ")} } from "./names.cjs";\n`);

// The declarations are CommonJS for the same reason.
for (const name of [
  "index",
  "error",
  "filter",
  "params",
  "types",
  "foreign/types",
  "guard/claim",
  "guard/guard",
  "guard/index",
  "guard/types",
  "layered/types",
  "redis/filter",
  "redis/types",
]) {
  writeFileSync(
    `dist/types/${name}.d.cts`,
    readFileSync(`build/types/${name}.d.ts`, "utf8").replaceAll('.js";', '.cjs";'),
  );
}
writeFileSync("dist/types/index.d.ts", 'export * from "./index.cjs";\n');
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../../${name}`, name);
