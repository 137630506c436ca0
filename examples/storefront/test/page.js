// Set SCREENSHOTS to a folder to keep a picture of the page at the end of each test.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { BloomFilter } from "bloomwire";
import { chromium } from "playwright-core";

import { range, sell, shopper, urls } from "./shop.js";

const PHONE = { width: 360, height: 740 };
const snapshot = () => BloomFilter.fetch(`${urls[0]}api/products.bloom`);
let browser;

async function open(t, { name, prepare, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  const faults = [];
  page.on("pageerror", (fault) => faults.push(fault));
  t.after(async () => {
    const { SCREENSHOTS } = process.env;
    if (SCREENSHOTS)
      await page.screenshot({ path: `${SCREENSHOTS}/${t.name}.png`, fullPage: true });
    await page.close();
    assert.deepEqual(faults, []);
  });
  const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const enter = async (selector, text) => {
    await page.fill(selector, text);
    await page.press(selector, "Enter");
  };
  await prepare?.(page);
  await page.goto(urls[0]);
  await sees("#snapshot", /kB|unavailable/);
  await sees("#product-name");
  if (name) {
    await enter("#name", name);
    await sees("#people li");
  }
  return { page, sees, enter };
}

describe("the page", () => {
  before(async () => (browser = await chromium.launch({ executablePath: process.env.CHROMIUM })));
  after(() => browser?.close());

  test("a shopper likes, comments, follows and orders", async (t) => {
    const { page, sees, enter } = await open(t, { name: "Robin" });
    await page.click("#shelf >> text=Copper watering can");
    await sees("#product-number", "1001");
    await page.dblclick("#like", { delay: 150 });
    await sees("#top li", /Copper watering can♥ 1/);
    await enter("#text", "Pours without a drip.");
    await sees("#comments li", /Pours without a drip.Robin #\d+/);

    const person = (name) => page.locator("#people li", { hasText: new RegExp(`^${name}`) });
    await person("Sample otter").getByRole("button").click();
    await sees("#people li", /Sample finch #2Suggested/);
    await person("Sample hare").getByRole("button").click();
    await sees("#people li", "You both follow Sample hare");

    await page.click("#add");
    await page.getByLabel("One more").click();
    await sees("#pay", "$68.00");
    await page.dblclick("#pay");
    await sees("#shelf li", "38 left");
    await page.goto(urls[1]);
    await sees("#orders li", "$68.00");
    assert.equal(await page.locator("#orders li").count(), 1);
    await page.click("#shelf >> text=Copper watering can");
    await sees("#like[aria-pressed=true]", "Liked · 1");
    await page.click("#add");
    await sees("#pay", "$34.00");
  });

  test("paying again after a lost reply makes one order", async (t) => {
    const { page, sees } = await open(t, { name: "Jay" });
    await page.click("#shelf >> text=Jute twine");
    await sees("#product-number", "1005");
    await page.click("#add");
    const loseReply = (route) => route.fetch().then(() => route.abort());
    await page.route("**/api/orders", loseReply, { times: 1 });
    await page.click("#pay");
    await sees("#notice", "did not answer");
    await page.click("#pay");
    await sees("#orders li", "$4.50");
    assert.equal(await page.locator("#orders li").count(), 1);
  });

  test("an unknown number needs no request", async (t) => {
    const filter = await snapshot();
    const unknown = range(50, 4242).find((id) => !filter.has(id));
    const { page, sees } = await open(t, { viewport: PHONE });
    const asked = [];
    page.on("request", (request) =>
      asked.push(...(/products\/(\d+)$/.exec(request.url())?.slice(1) ?? [])),
    );
    await page.fill("#number", String(unknown));
    await sees("#verdict[data-state=filtered]");
    await page.fill("#number", " 01000037 ");
    await sees("#product-name", "Seed packet 1 ");
    assert.deepEqual(asked, ["1000037"]);
    assert.equal(await page.textContent("#saved"), "1");
  });

  test("a product newer than the snapshot is found by asking, or after a refresh", async (t) => {
    const stale = await snapshot();
    const { page, sees } = await open(t, { prepare: (page) => page.clock.install() });
    const sellUnseen = async (name) => {
      const id = await sell(name);
      return stale.has(id) ? sellUnseen(name) : String(id);
    };
    const [asked, awaited] = [await sellUnseen("Kneeler"), await sellUnseen("Sieve")];
    await page.fill("#number", asked);
    await sees("#verdict[data-state=filtered]");
    await page.click("text=Ask the shop >> nth=0");
    await sees("#product-name", "Kneeler");

    await page.fill("#number", awaited);
    await sees("#verdict[data-state=filtered]");
    await page.clock.fastForward(30_000);
    await sees("#product-name", "Sieve");
  });

  test("without a snapshot, the shop is asked", async (t) => {
    const prepare = (page) => page.route("**/*.bloom", (route) => route.fulfill({ status: 503 }));
    const { page, sees } = await open(t, { prepare });
    await page.fill("#number", "4242");
    await sees("#verdict", "The shop has no product 4242");
  });

  test("on a phone, a shopper verifies and sells, and markup stays text", async (t) => {
    const markup = "<img src=x><b>bold</b>";
    await shopper("W".repeat(40));
    const { page, sees, enter } = await open(t, {
      name: markup,
      viewport: PHONE,
      colorScheme: "dark",
    });
    await enter("#email", "phone@example.com");
    await sees("#stand-in", "sends no e-mail");
    await enter("#code", "000000");
    await sees("#notice", "That code is wrong");
    await enter("#code", (await page.textContent("#stand-in")).slice(-6));
    await page.fill("#offer-name", markup);
    await page.fill("#offer-price", "19.99");
    await enter("#offer-stock", "3");
    await sees("#product-name", `${markup} · $19.99`);
    await enter("#text", markup);
    await sees("#comments li", markup + markup);
    await page.click("#like");
    await page.click("#add");
    for (const place of ["#me", "#shelf", "#top", "#cart"]) await sees(place, markup);
    assert.equal(await page.locator("img, b:not(#saved)").count(), 0);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), PHONE.width);
  });
});
