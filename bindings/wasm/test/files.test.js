import assert from "node:assert/strict";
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

test("a failed save leaves the old file, and no other", (context) => {
  const path = join(folder, "old");
  fs.writeFileSync(path, "the old contents");
  const before = fs.readdirSync(folder);
  context.mock.method(fs, "writeFileSync", () => {
    throw new Error("no space left");
  });
  assert.throws(() => filter.save(path), failure("Io", /old: no space left/));
  assert.deepEqual(fs.readdirSync(folder), before);
  assert.throws(() => BloomFilter.load(path), failure("Format", /text/));
  assert.equal(filter.add("hello"), false);
});

test("bad paths are named", () => {
  assert.throws(() => BloomFilter.load(join(folder, "missing")), failure("Io", /missing: ENOENT/));
  assert.throws(() => BloomFilter.load(folder), failure("Io", /not a regular file/));
  assert.throws(() => filter.save(folder), failure("Io", /not a regular file/));
  assert.throws(() => filter.save(1), TypeError);
  assert.throws(() => small.BloomFilter.load("any"), failure("Unsupported", /Node/));
});
