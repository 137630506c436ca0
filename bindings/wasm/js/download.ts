// Getting a stored filter over HTTP.

import { BloomwireError, ioError } from "./error.js";

/** No filter that Wasm can hold is larger, with its trailer, so a download stops here. */
const MAX_BYTES = 2 ** 31 + 4096;

export async function download(
  url: string | URL | Request,
  init?: RequestInit,
): Promise<Uint8Array<ArrayBuffer>> {
  const request = revalidating(url, init);
  // The query is left out, as it may hold a signature.
  const action = `fetch ${request.url.replace(/\?.*/, "")}`;
  try {
    const response = await fetch(request);
    if (response.ok) return await collect(response.body);
    await response.body?.cancel();
    const { status, statusText } = response;
    const message = `cannot ${action}: HTTP ${String(status)} ${statusText}`;
    throw Object.assign(new BloomwireError("Io", message.trim()), { status });
  } catch (cause) {
    throw request.signal.aborted ? cause : ioError(action, cause);
  }
}

/** A stale filter would miss keys, so a cached copy is used only once the server confirms it. */
function revalidating(url: string | URL | Request, init?: RequestInit): Request {
  const request = new Request(url, init);
  if (init?.cache || (request.cache ?? "default") !== "default") return request;
  try {
    return new Request(url, { ...init, cache: "no-cache" });
  } catch {
    // workerd refuses the option under older compatibility dates.
    request.headers.set("cache-control", "no-cache");
    return request;
  }
}

export function looksGzipped(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 8;
}

export async function gunzip(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  try {
    return await collect(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  } catch (cause) {
    if (cause instanceof BloomwireError) throw cause;
    throw new BloomwireError("Format", "the filter's gzip data is truncated or corrupt", { cause });
  }
}

async function collect(body: ReadableStream<Uint8Array> | null): Promise<Uint8Array<ArrayBuffer>> {
  const reader = body?.getReader();
  const chunks: Uint8Array[] = [];
  let length = 0;
  for (let chunk; (chunk = (await reader?.read())?.value); chunks.push(chunk)) {
    length += chunk.length;
    if (length > MAX_BYTES) {
      await reader?.cancel();
      throw new BloomwireError("OutOfMemory", "the filter is over 2 GiB");
    }
  }
  const bytes = new Uint8Array(length);
  let end = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, end);
    end += chunk.length;
  }
  return bytes;
}
