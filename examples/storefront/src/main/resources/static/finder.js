// Typing asks the shop only when the snapshot says "maybe". A snapshot misses products added since,
// so it is refreshed, and the button always asks the shop.

import { getUnless } from "./api.js";
import { BloomFilter } from "./bloomwire/browser.js";
import { showProduct } from "./products.js";
import { act, byId, input, report } from "./view.js";

const REFRESH_MS = 30_000;

/** @type {BloomFilter | undefined} */
let snapshot;
let saved = 0;
let latest = 0;

async function refresh() {
  const old = snapshot;
  snapshot = await BloomFilter.fetch("api/products.bloom").catch(() => undefined);
  old?.free();
  byId("snapshot").textContent = snapshot
    ? `${(snapshot.toBytes().length / 1000).toFixed(1)} kB, refreshed every 30 seconds`
    : "unavailable, so every look-up goes to the shop";
  setTimeout(refresh, REFRESH_MS);
  const turnedAway = byId("verdict").dataset.state === "filtered";
  if (turnedAway && snapshot?.has(Number(input("number").value))) find().catch(report);
}

/** @type {(state: string, text: string) => void} */
function say(state, text) {
  byId("verdict").dataset.state = state;
  byId("verdict").textContent = text;
}

/** @param {BloomFilter} [filter] */
async function find(filter) {
  const turn = ++latest;
  const typed = input("number").value.trim();
  if (!typed) return say("empty", "");
  if (!/^\d{1,15}$/.test(typed)) return say("invalid", "A product number has up to 15 digits.");
  const id = Number(typed);
  if (filter && !filter.has(id)) {
    byId("saved").textContent = String(++saved);
    return say("filtered", `${id} is not in this page’s filter. If it is brand new, ask the shop.`);
  }
  say("asking", "Asking the shop…");
  const product = await getUnless(`products/${id}`, 404);
  if (turn !== latest) return;
  if (!product) return say("absent", `The shop has no product ${id}.`);
  snapshot?.add(id);
  say("found", `Found: ${product.name}.`);
  await showProduct(product);
}

export function startFinder() {
  byId("number").addEventListener("input", () => find(snapshot).catch(report));
  act(byId("find"), () => find());
  return refresh();
}
