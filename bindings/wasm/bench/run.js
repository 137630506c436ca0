// usage: run.js INPUTS_FOLDER. Prints rows for benches/report.py.
//
// Each case has a new process or page, since what the compiler learns from one slows the next.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { launchChromium, serve } from "../test/hosts.js";
import { measure } from "./measure.js";

const [script, folder, oneCase] = process.argv.slice(1);
const read = (name) => readFileSync(join(folder, basename(name)), "utf8");
const casesOn = (host) =>
  ["urls", "text", "ids"].flatMap((input) => [
    { host, input, size: "1M", capacity: 1e6 },
    { host, input, size: "100M", capacity: 1e8 },
  ]);

function inNode() {
  for (const each of casesOn("Node")) {
    execFileSync(process.execPath, [script, folder, JSON.stringify(each)], { stdio: "inherit" });
  }
  console.log(`# Node: version ${process.versions.node}`);
}

async function inChromium() {
  const { outputFiles } = await build({
    entryPoints: ["bench/measure.js"],
    bundle: true,
    globalName: "bench",
    write: false,
  });
  const server = await serve(({ url }, response) =>
    response.end(url.endsWith(".txt") ? read(url) : "<!doctype html>"),
  );
  const browser = await launchChromium();
  try {
    for (const each of casesOn("Chromium")) {
      const page = await browser.newPage();
      await page.goto(server.origin);
      await page.addScriptTag({ content: outputFiles[0].text });
      const run = (each) =>
        globalThis.bench.measure(each, async (name) => (await fetch(name)).text());
      console.log(await page.evaluate(run, each));
      await page.close();
    }
    const size = gzipSync(readFileSync("dist/browser.js")).length;
    console.log(
      `# Chromium: version ${browser.version()}, with the small build of ${size} bytes gzipped`,
    );
  } finally {
    await browser.close();
    server.close();
  }
}

if (oneCase) {
  console.log(await measure(JSON.parse(oneCase), read));
} else {
  inNode();
  await inChromium();
}
