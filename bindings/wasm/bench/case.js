// usage: case.js INPUTS_FOLDER CASE_AS_JSON. Prints the rows of one case of adds and lookups.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { measure } from "./measure.js";

const [folder, json] = process.argv.slice(2);
console.log(await measure(JSON.parse(json), (name) => readFileSync(join(folder, name), "utf8")));
