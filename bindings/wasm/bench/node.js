// usage: node.js INPUTS_FOLDER SCRATCH_FOLDER GROUP. Prints the rows of a group of cases in Node.
//
// Each case has a new process, since what the compiler learns from one slows the next.

import { execFileSync } from "node:child_process";
import { measureStartUp } from "./start-up.js";

const [inputs, scratch, group] = process.argv.slice(2);
const node = (args, cwd) => execFileSync(process.execPath, args, { cwd, encoding: "utf8" });
const cases = (size, names, floors) => names.map((input) => ({ input, size, floors }));

function run(list) {
  for (const each of list) {
    process.stdout.write(
      node(["bench/case.js", inputs, JSON.stringify({ host: "Node", ...each })]),
    );
  }
}

const groups = {
  keys() {
    const extras = { batches: [10, 1000], mixes: ["present", "absent"], accuracy: true };
    run([
      ...cases("1M", ["urls", "text"], [1, 1e6]),
      ...cases("1M", ["ids"]),
      { input: "uuids", size: "1M", floors: [1, 10], ...extras },
      ...cases("1M", ["short-ids", "long-urls", "4kb"]),
      ...cases("1k", ["uuids", "short-ids"]),
      ...cases("100M", ["urls", "text", "ids"], [1]),
    ]);
    console.log(`# Node: version ${process.versions.node}. The 100M filters are nearly empty`);
    console.log(
      "# Node and Chromium: bloom-filters is timed on 1,000 keys, too few to make its scalable filter grow",
    );
  },

  kinds() {
    const kinds = ["growing", "window", "Guava's format", "Redisson's format"];
    run(kinds.map((kind) => ({ input: "uuids", size: "1M", kind })));
  },

  async start_up() {
    const script = `
      import { timeFirstUse } from ${JSON.stringify(import.meta.resolve("./first-use.js"))};
      console.log(await timeFirstUse(JSON.parse(process.argv[1])));`;
    const rows = await measureStartUp({
      name: "Node, start-up",
      specifiers: { bloomwire: "bloomwire", bloomfilter: "bloomfilter" },
      empty: import.meta.resolve("./empty.js"),
      repeats: 8,
      folder: scratch,
      runFresh: (job) =>
        Number(node(["--input-type=module", "-e", script, JSON.stringify(job)], scratch)),
    });
    console.log(rows);
    console.log(
      "# Node and Chromium, start-up: timed inside a new process or page, from the import",
    );
  },
};

await groups[group]();
