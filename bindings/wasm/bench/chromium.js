// usage: chromium.js INPUTS_FOLDER SCRATCH_FOLDER. Prints the rows of the cases in a browser.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { launchChromium, serve } from "../test/hosts.js";
import { measureStartUp } from "./start-up.js";

const CASES = [
  { input: "urls", size: "1M" },
  { input: "uuids", size: "1M", accuracy: true },
  { input: "uuids", size: "1k" },
  { input: "urls", size: "100M", floors: [1] },
];
const BUILDS = { small: "/browser.js", full: "/browser-full.js" };

const [inputs, scratch] = process.argv.slice(2);
const bundle = await build({
  entryPoints: ["bench/measure.js"],
  bundle: true,
  format: "esm",
  write: false,
});
const scripts = {
  "/measure.js": bundle.outputFiles[0].text,
  "/first-use.js": readFileSync("bench/first-use.js"),
  "/empty.js": readFileSync("bench/empty.js"),
  "/bloomfilter.js": readFileSync(new URL(import.meta.resolve("bloomfilter"))),
  ...Object.fromEntries(Object.values(BUILDS).map((url) => [url, readFileSync(`dist${url}`)])),
};

function respond({ url }, response) {
  // An isolated page has a finer clock.
  response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
  response.setHeader("Cross-Origin-Embedder-Policy", "require-corp");
  if (url in scripts) response.setHeader("Content-Type", "text/javascript").end(scripts[url]);
  else if (url.endsWith(".txt")) response.end(readFileSync(join(inputs, basename(url))));
  else if (url.endsWith(".saved")) response.end(readFileSync(join(scratch, basename(url))));
  else response.end("<!doctype html>");
}

const server = await serve(respond);
const browser = await launchChromium();

/** A new page has its own process and cache, so nothing compiled for one case serves the next. */
async function inNewPage(script, argument) {
  const page = await browser.newPage();
  await page.goto(server.origin);
  const result = await page.evaluate(script, argument);
  await page.close();
  return result;
}

const measureCase = async (each) =>
  (await import("/measure.js")).measure(each, async (name) => (await fetch(name)).text());
const firstUse = async (job) => (await import("/first-use.js")).timeFirstUse(job);

try {
  for (const each of CASES)
    console.log(await inNewPage(measureCase, { host: "Chromium", ...each }));
  for (const [name, url] of Object.entries(BUILDS)) {
    const rows = await measureStartUp({
      name: `Chromium, start-up, ${name} build`,
      specifiers: { bloomwire: url, bloomfilter: "/bloomfilter.js" },
      empty: "/empty.js",
      repeats: 3,
      folder: scratch,
      runFresh: (job) => inNewPage(firstUse, job),
    });
    console.log(rows);
  }
  const [small, full] = Object.values(BUILDS).map((url) =>
    gzipSync(scripts[url]).length.toLocaleString("en"),
  );
  console.log(
    `# Chromium: version ${browser.version()}. Keys are timed in the small build, of ${small} bytes gzipped. The full one has ${full}`,
  );
} finally {
  await browser.close();
  server.close();
}
