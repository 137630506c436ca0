// What the tarball holds, and the package.json at the repository's root, which is for git URLs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

const installed = join(process.env.PROJECT, "node_modules/bloomwire");
const manifestIn = (folder) => JSON.parse(fs.readFileSync(join(folder, "package.json")));
const filesIn = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

test("the tarball has its licences, and nothing stray", () => {
  const names = ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "dist", "package.json"];
  assert.deepEqual(fs.readdirSync(installed).sort(), names);
  assert.equal(manifestIn(installed).version, process.env.VERSION);
});

test("the root's manifest says the same of the same files", () => {
  const [root, own] = [manifestIn("../.."), manifestIn(".")];
  for (const field of ["name", "version", "description", "license", "author", "engines"]) {
    assert.deepEqual(root[field], own[field]);
  }
  for (const field of ["main", "types", "exports"]) {
    const moved = JSON.stringify(own[field]).replaceAll("./dist/", "./bindings/wasm/dist/");
    assert.equal(JSON.stringify(root[field]), moved);
  }
});

test("the root packs a package that works", () => {
  const cwd = fs.mkdtempSync(join(process.env.PROJECT, "root-"));
  fs.writeFileSync(join(cwd, "package.json"), "{}");
  fs.copyFileSync("test/installed.mjs", join(cwd, "installed.mjs"));
  // With this flag npm packs a folder as it does a clone.
  const flags = ["--install-links", "--offline", "--no-audit", "--silent"];
  execFileSync("npm", ["install", ...flags, process.env.ROOT], { cwd });
  assert.equal(String(execFileSync("node", ["installed.mjs"], { cwd })), "it works\n");
  const packed = join(cwd, "node_modules/bloomwire/bindings/wasm/dist");
  assert.deepEqual(filesIn(packed), filesIn(join(installed, "dist")));
});
