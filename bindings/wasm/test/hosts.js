// A loopback server and a real browser, for the tests and the benchmark.

import { once } from "node:events";
import { createServer } from "node:http";
import { chromium } from "playwright-core";

export async function serve(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  return { origin: `http://127.0.0.1:${server.address().port}`, close };
}

export function launchChromium() {
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
}
