// usage: run.js INPUTS_FOLDER [Node|Chromium]. Prints rows for benches/report.py.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { launchChromium, serve } from "../test/hosts.js";
import { measure } from "./measure.js";

const [folder, only] = process.argv.slice(2);
const read = (name) => readFileSync(join(folder, basename(name)), "utf8");

if (only !== "Chromium") {
  console.log(await measure("Node", read));
  console.log(`# Node: version ${process.versions.node}`);
}

if (only !== "Node") {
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
    const page = await browser.newPage();
    await page.goto(server.origin);
    await page.addScriptTag({ content: outputFiles[0].text });
    console.log(
      await page.evaluate(() =>
        globalThis.bench.measure("Chromium", async (name) => (await fetch(name)).text()),
      ),
    );
    const size = gzipSync(readFileSync("dist/browser.js")).length;
    console.log(
      `# Chromium: version ${browser.version()}, with the small build of ${size} bytes gzipped`,
    );
  } finally {
    await browser.close();
    server.close();
  }
}
