// usage: node server.js [PORT], with `bloomwire` on PATH. Port 0 takes a free one.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";

import { Accounts } from "./accounts.js";
import { NAME_RULE, canonicalName } from "./public/names.js";

/** @typedef {{ status: number, type: string, body: Buffer | string }} Reply */

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
const POLICY = "default-src 'self'; img-src data:; script-src 'self' 'wasm-unsafe-eval'";

/** @type {(path: string) => Reply} */
const file = (path) => ({
  status: 200,
  type: `${TYPES[extname(path)]}; charset=utf-8`,
  body: readFileSync(new URL(path, import.meta.url)),
});
/** @type {(status: number, value: object) => Reply} */
const json = (status, value) => ({ status, type: "application/json", body: JSON.stringify(value) });

const accounts = new Accounts();
const files = new Map([
  ["/", file("public/index.html")],
  ["/bloomwire.js", file("node_modules/bloomwire/dist/browser.js")],
]);
for (const name of readdirSync(new URL("public", import.meta.url))) {
  if (extname(name) in TYPES) files.set(`/${name}`, file(`public/${name}`));
}

/** @type {(method: string | undefined, path: string) => Reply} */
function answer(method, path) {
  if (path === "/taken.bloom") {
    return { status: 200, type: "application/octet-stream", body: accounts.filter() };
  }
  if (!path.startsWith("/names/")) return files.get(path) ?? json(404, { error: "Not found." });
  const name = canonicalName(path.slice("/names/".length));
  if (name === null) return json(400, { error: NAME_RULE });
  const taken = accounts.isTaken(name);
  if (method !== "POST") return json(200, { taken });
  if (!taken) accounts.register(name);
  return json(taken ? 409 : 201, { taken });
}

const server = createServer((request, response) => {
  const { status, type, body } = answer(request.method, request.url?.split("?")[0] ?? "/");
  // With a tag, refreshing a filter that has not changed costs an empty reply.
  const tag = `"${createHash("sha256").update(body).digest("base64url")}"`;
  const unchanged = status === 200 && request.headers["if-none-match"] === tag;
  response.writeHead(unchanged ? 304 : status, {
    "Content-Type": type,
    "Cache-Control": "no-cache",
    "Content-Security-Policy": POLICY,
    ETag: tag,
  });
  response.end(unchanged ? undefined : body);
});

// Built before listening, so that a missing command fails now and not at the first visit.
accounts.filter();
server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}/`);
});
