// Files, read and written in place in Wasm's memory.

import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Sink, Source } from "#glue";
import { ioError, wrongType } from "../error.js";

export function readFile<T>(path: string | URL, parse: (length: number, source: Source) => T): T {
  const name = nameOf(path);
  try {
    // Checked before opening, which would block on a named pipe.
    requireRegular(fs.statSync(name));
    return withFile(fs.openSync(name, "r"), (file) =>
      parse(fs.fstatSync(file).size, {
        read(start, out) {
          for (let done = 0; done < out.length;) {
            const count = fs.readSync(file, out, done, out.length - done, start + done);
            if (count === 0) throw new Error("the file shrank while it was read");
            done += count;
          }
        },
      }),
    );
  } catch (cause) {
    throw ioError(`read ${name}`, cause);
  }
}

/** Follows a symbolic link, and keeps the old file's permissions and, if allowed, its owner. */
export function replaceFile(path: string | URL, write: (sink: Sink) => void): void {
  const name = nameOf(path);
  let temporary: string | undefined;
  try {
    const old = fs.statSync(name, { throwIfNoEntry: false });
    if (old) requireRegular(old);
    const target = followLinks(name);
    const fresh = join(dirname(target), `.bloomwire-${crypto.randomUUID()}`);
    // A replacement starts private, or someone could open it before it has the old mode.
    withFile(fs.openSync(fresh, "wx", old ? 0o600 : 0o666), (file) => {
      temporary = fresh;
      if (old) {
        ifPossible(() => {
          fs.fchownSync(file, -1, old.gid);
        });
        ifPossible(() => {
          fs.fchownSync(file, old.uid, -1);
        });
        fs.fchmodSync(file, old.mode);
      }
      write({
        write: (bytes) => {
          fs.writeFileSync(file, bytes);
        },
      });
      fs.fsyncSync(file);
    });
    fs.renameSync(fresh, target);
    ifPossible(() => {
      withFile(fs.openSync(dirname(target), "r"), fs.fsyncSync);
    });
  } catch (cause) {
    if (temporary) fs.rmSync(temporary, { force: true });
    throw ioError(`write ${name}`, cause);
  }
}

function nameOf(path: unknown): string {
  if (path instanceof URL) return fileURLToPath(path);
  if (typeof path !== "string") throw wrongType("a path must be a string or a URL", path);
  return path;
}

/** Unlike `realpath`, this also follows a link to a file that does not exist yet. */
function followLinks(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}

function requireRegular(stats: fs.Stats): void {
  if (!stats.isFile()) throw new Error("not a regular file");
}

function withFile<T>(file: number, use: (file: number) => T): T {
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

function ifPossible(step: () => void): void {
  try {
    step();
  } catch {
    // The filter is saved all the same.
  }
}
