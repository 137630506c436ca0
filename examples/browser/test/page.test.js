// Set SCREENSHOTS to a folder to keep a picture of the page at the end of each test.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { BloomFilter } from "bloomwire";
import { chromium } from "playwright-core";

let server, browser, url;

before(async () => {
  // The README's command, on a free port.
  const command = readFileSync(process.env.SAMPLE, "utf8").replace(" serve ", " serve 0 ");
  const stdio = ["ignore", "pipe", "inherit"];
  server = spawn("bash", ["-c", `exec ${command}`], { cwd: process.env.ROOT, stdio });
  url = String(await once(server.stdout, "data")).trim();
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});

after(async () => {
  server.kill();
  await browser?.close();
});

async function open(t, { prepare, loads = true, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, ...options });
  const asked = [];
  const errors = [];
  page.on("request", (request) => asked.push(...request.url().split("/names/").slice(1)));
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${t.name}.png`, fullPage: true });
    await page.close();
    assert.deepEqual(errors, []);
  });
  await prepare?.(page);
  await page.goto(url);
  if (loads) await page.locator("#size", { hasText: "kB" }).waitFor();
  const verdict = (state) => page.locator(`#verdict[data-state=${state}]`).textContent();
  return { page, asked, verdict };
}

const signUpElsewhere = (name) => fetch(`${url}names/${name}`, { method: "POST" });

const pixelsOf = (page, id, colour) =>
  page.locator(id).evaluate((canvas, [red, green, blue]) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter(
      (_, at) => data[at] === red && data[at + 1] === green && data[at + 2] === blue,
    ).length;
  }, colour);
const HIT = [0xff, 0xb4, 0x54];
const MISS = [0x4f, 0xe3, 0xa1];

test("a free name needs no request", async (t) => {
  const { page, asked, verdict } = await open(t);
  await page.keyboard.type("paper_lantern");
  assert.match(await verdict("free"), /paper_lantern is free. No request/);
  assert.deepEqual(asked, []);
  assert.equal(await page.textContent("#saved"), "11");
  assert.ok((await pixelsOf(page, "#bitmap", MISS)) > 0);
});

test("a taken name is confirmed by the server, in any case", async (t) => {
  const { page, asked, verdict } = await open(t, { colorScheme: "dark" });
  await page.fill("#name", " Quiet_Otter ");
  assert.match(await verdict("taken"), /quiet_otter is taken/);
  assert.deepEqual(asked, ["quiet_otter"]);
  assert.equal(await pixelsOf(page, "#block", HIT), 8 * 16 * 16);
  assert.equal(await pixelsOf(page, "#block", MISS), 0);
});

test("a false positive is corrected by the server", async (t) => {
  const filter = await BloomFilter.fetch(`${url}taken.bloom`);
  const name = Array.from({ length: 5000 }, (_, i) => `user${i}`).find((key) => filter.has(key));
  const { page, verdict } = await open(t);
  await page.fill("#name", name);
  assert.match(await verdict("free"), /says the server/);
});

for (const [state, handle] of [
  ["is still loading", () => {}],
  ["is an error page", (route) => route.fulfill({ status: 200, body: "<html>Sorry</html>" })],
]) {
  test(`the server answers while the filter ${state}`, async (t) => {
    const prepare = (page) => page.route("**/taken.bloom", handle);
    const { page, verdict } = await open(t, { prepare, loads: false });
    await page.fill("#name", "amber_finch");
    assert.match(await verdict("taken"), /amber_finch/);
    await page.fill("#name", "paper_lantern");
    assert.match(await verdict("free"), /says the server/);
  });
}

test("a failed request is not shown as free", async (t) => {
  const prepare = (page) => page.route("**/names/*", (route) => route.fulfill({ status: 500 }));
  const { page, verdict } = await open(t, { prepare });
  await page.fill("#name", "amber_finch");
  assert.match(await verdict("failed"), /did not answer/);
});

test("the server refuses a name taken since the snapshot", async (t) => {
  const { page, verdict } = await open(t);
  await signUpElsewhere("late_comer");
  await page.keyboard.type("late_comer");
  assert.match(await verdict("free"), /No request/);
  await page.keyboard.press("Enter");
  assert.match(await verdict("taken"), /late_comer/);
});

test("the filter is refreshed", async (t) => {
  const { page } = await open(t, { prepare: (page) => page.clock.install() });
  await signUpElsewhere("newer_name");
  await page.fill("#name", "newer_name");
  assert.match(await page.textContent("#reading"), /never added/);
  await page.clock.runFor(30_000);
  await page.locator("#reading", { hasText: "may have been added" }).waitFor();
});

test("the keyboard reaches everything", async (t) => {
  const { page, verdict } = await open(t);
  await page.keyboard.type("by_keyboard");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  assert.match(await verdict("yours"), /by_keyboard is yours/);
  for (const key of ["Tab", "Space"]) await page.keyboard.press(key);
  assert.match(await verdict("taken"), /quiet_otter/);
});

test("it fits a phone", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
  const { page, verdict } = await open(t, { ...phone, deviceScaleFactor: 2 });
  await page.fill("#name", "<b>x</b>");
  assert.match(await verdict("invalid"), /3 to 24/);
  await page.tap("text=paper_lantern");
  assert.match(await verdict("free"), /paper_lantern/);
  assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth), 360);
});
