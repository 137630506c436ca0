// Both builds run under Node, so that each test of the API covers both.

import { readFileSync } from "node:fs";
import { describe } from "node:test";
import * as full from "bloomwire";
import * as small from "../dist/browser.js";

export function forEachBuild(tests) {
  for (const [name, build] of Object.entries({ full, small })) {
    describe(`${name} build`, () => tests(build, name));
  }
}

export const vector = (name) =>
  readFileSync(new URL(`../../../tests/vectors/${name}`, import.meta.url));

export const range = (length, make = (index) => index) =>
  Array.from({ length }, (_, index) => make(index));

/** What `assert.throws` should find. */
export const failure = (code, message = /./) => ({ name: "BloomwireError", code, message });
