import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { BloomFilter } from "bloomwire";
import * as small from "../dist/browser.js";
import { failure, vector } from "./builds.js";

const folder = fs.mkdtempSync(join(tmpdir(), "bloomwire-"));
after(() => fs.rmSync(folder, { recursive: true }));
const filter = BloomFilter.fromBytes(vector("golden.bloom"));

test("a file holds the stored form", () => {
  const path = join(folder, "名.bloom");
  filter.save(pathToFileURL(path));
  assert.deepEqual(fs.readFileSync(path), vector("golden.bloom"));
  assert.ok(BloomFilter.load(path).equals(filter));
});

test("saving follows a link and keeps the mode", () => {
  const [link, target] = [join(folder, "link"), join(folder, "target")];
  fs.symlinkSync("target", link);
  filter.save(link);
  fs.chmodSync(target, 0o640);
  filter.save(link);
  assert.ok(fs.lstatSync(link).isSymbolicLink());
  assert.equal(fs.statSync(target).mode & 0o777, 0o640);
});

/** Saves a filter of 2 MB over an old one in another process, after `prepare` in its shell and `patch`. */
function saveOverOld(prepare, patch = "") {
  const inner = fs.mkdtempSync(join(folder, "save-"));
  const path = join(inner, "old.bloom");
  filter.save(path);
  const script = `${patch};
    try { new (require("bloomwire").BloomFilter)({ capacity: 1e6 }).save(process.argv[1]) }
    catch (error) { console.log(error.code, error.cause.code) }`;
  const words = ["-c", `${prepare}; exec "$@"`, "sh", process.execPath, "-e", script, path];
  const outcome = spawnSync("sh", words, { encoding: "utf8" });
  assert.deepEqual(fs.readFileSync(path), vector("golden.bloom"));
  return { ...outcome, names: fs.readdirSync(inner) };
}

test("a write that fails half way leaves the old file, and no other", () => {
  const { stdout, names } = saveOverOld("trap '' XFSZ; ulimit -f 100");
  assert.deepEqual([stdout, names], ["Io EFBIG\n", ["old.bloom"]]);
});

test("a process that is killed as it saves leaves the old file", () => {
  for (const step of ["writeFileSync", "fsyncSync"]) {
    const patch = `const real = fs.${step};
      fs.${step} = (...all) => (real(...all), process.kill(process.pid, "SIGKILL"))`;
    assert.equal(saveOverOld(":", patch).signal, "SIGKILL");
  }
});

test("a filter works after a save has thrown", (context) => {
  context.mock.method(fs, "writeFileSync", () => assert.fail("no space left"));
  assert.throws(() => filter.save(join(folder, "new")), failure("Io", /new: no space left/));
  assert.equal(filter.add("hello"), false);
});

test("bad paths are named", () => {
  assert.throws(() => BloomFilter.load(join(folder, "missing")), failure("Io", /missing: ENOENT/));
  assert.throws(() => BloomFilter.load(folder), failure("Io", /not a regular file/));
  assert.throws(() => filter.save(folder), failure("Io", /not a regular file/));
  assert.throws(() => filter.save(1), TypeError);
  assert.throws(() => small.BloomFilter.load("any"), failure("Unsupported", /Node/));
});
