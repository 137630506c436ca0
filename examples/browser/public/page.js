import { BloomFilter } from "./bloomwire.js";
import { BLOCK_BITS, drawBlocks, isSet } from "./drawing.js";
import { NAME_RULE, canonicalName } from "./names.js";

const REFRESH_MS = 30_000;

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const input = /** @type {HTMLInputElement} */ (element("name"));

/** @type {BloomFilter | null} */
let filter = null;
/** Names that the server has called taken. The snapshot may be too old to have them. */
const knownTaken = new Set();
/** Aborted when the name changes, so that a late reply is never shown for another name. */
let question = new AbortController();

/** @type {(state: string, text: string) => void} */
function say(state, text) {
  element("verdict").dataset.state = state;
  element("verdict").textContent = text;
}

/** @type {(id: "saved" | "sent") => void} */
function count(id) {
  element(id).textContent = String(Number(element(id).textContent) + 1);
}

/**
 * Gives the reply's JSON, or null if the request failed or the user has moved on.
 * @param {string} method
 * @param {string} name
 * @returns {Promise<{ taken: boolean } | null>}
 */
async function ask(method, name) {
  const { signal } = question;
  count("sent");
  try {
    // A sign-up is left to finish, as the server may have acted on it already.
    const response = await fetch(`names/${name}`, method === "GET" ? { signal } : { method });
    if (!response.ok && response.status !== 409) throw new Error(`HTTP ${response.status}`);
    const reply = await response.json();
    if (reply.taken || method === "POST") knownTaken.add(name);
    return signal.aborted ? null : reply;
  } catch {
    if (!signal.aborted) say("failed", "The server did not answer. Please try again.");
    return null;
  }
}

/**
 * Drops the question in flight, and gives the typed name if it is a valid one.
 * @returns {string | null}
 */
function nextName() {
  question.abort();
  question = new AbortController();
  const name = canonicalName(input.value);
  input.setAttribute("aria-invalid", String(name === null && input.value !== ""));
  if (name === null) say("invalid", NAME_RULE);
  return name;
}

/** @returns {Promise<void>} */
async function check() {
  const name = nextName();
  draw();
  if (name === null) return;
  if (knownTaken.has(name)) return say("taken", `✕ ${name} is taken.`);
  if (filter && !filter.has(name)) {
    count("saved");
    return say("free", `✓ ${name} is free. No request was needed.`);
  }
  say("asking", filter ? "Maybe taken. Asking the server…" : "Asking the server…");
  const reply = await ask("GET", name);
  if (reply?.taken) say("taken", `✕ ${name} is taken.`);
  else if (reply) say("free", `✓ ${name} is free, says the server.`);
}

/** @returns {Promise<void>} */
async function signUp() {
  const name = nextName();
  if (name === null) return input.focus();
  say("asking", "Signing up…");
  // The filter is a snapshot, so only the server can give the name away.
  const reply = await ask("POST", name);
  if (reply?.taken) say("taken", `✕ ${name} is taken.`);
  else if (reply) say("yours", `✓ ${name} is yours.`);
  if (reply) await refresh();
}

/** @returns {void} */
function draw() {
  if (!filter) return;
  const name = canonicalName(input.value);
  const bitmap = filter.bitmap();
  const lit = name === null ? [] : filter.positions(name);
  const blocks = [...Array((bitmap.length * 8) / BLOCK_BITS).keys()];
  const block = Math.floor((lit[0] ?? 0) / BLOCK_BITS);
  const [whole, zoom] = /** @type {HTMLCanvasElement[]} */ (["bitmap", "block"].map(element));
  drawBlocks(whole, { bitmap, blocks, across: 4, lit });
  drawBlocks(zoom, { bitmap, blocks: [block], across: 1, lit });

  const clear = lit.filter((offset) => !isSet(bitmap, offset)).length;
  element("block-title").textContent = `Block ${block + 1} of ${blocks.length}`;
  element("reading").textContent =
    name === null
      ? "Type a name to light its bits, one in each row of a block."
      : clear > 0
        ? `${clear} of its ${lit.length} bits ${clear === 1 ? "is" : "are"} clear, so it was never added.`
        : `All ${lit.length} of its bits are set, so it may have been added.`;
}

/** @returns {Promise<void>} */
async function refresh() {
  try {
    const fresh = await BloomFilter.fetch("taken.bloom");
    filter?.free();
    filter = fresh;
    element("size").textContent = `${(fresh.params.bits / 8000).toFixed(1)} kB`;
    draw();
  } catch (error) {
    // An older snapshot is still of use, and with none the server answers everything.
    console.warn(error);
    if (!filter) element("reading").textContent = "The filter did not load. The server answers.";
  }
}

input.addEventListener("input", check);
element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  void signUp();
});
for (const sample of document.querySelectorAll("[data-sample]")) {
  sample.addEventListener("click", () => {
    input.value = sample.textContent;
    void check();
  });
}
setInterval(refresh, REFRESH_MS);
void refresh();
void check();
