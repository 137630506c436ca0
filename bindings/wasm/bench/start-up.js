// Start-up, for any host that can run first-use.js afresh.

import { join } from "node:path";
import { fillClassic, fillOurs, MEMBER, saveClassic } from "./filled.js";
import { CAPACITIES, Rows } from "./rows.js";

/**
 * Gives the rows. `specifiers` say what each contender imports, `empty` where empty.js is, and `runFresh` calls
 * `timeFirstUse` in a new process or page, which finds the files of `folder` by their names.
 */
export async function measureStartUp({ name, specifiers, empty, repeats, folder, runFresh }) {
  const classic = fillClassic(CAPACITIES["1M"]);
  saveClassic(classic, join(folder, "bloomfilter.saved"));
  fillOurs(CAPACITIES["1M"]).save(join(folder, "bloomwire.saved"));
  const contenders = { ...specifiers, "floor: empty Wasm module": empty };
  const rows = new Rows();
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [contender, specifier] of Object.entries(contenders)) {
      const saved = `${contender in specifiers ? contender : "bloomwire"}.saved`;
      const files = { import: undefined, "open and check": saved };
      for (const [call, file] of Object.entries(files)) {
        const job = { contender, specifier, file, member: MEMBER, hashes: classic.k };
        rows.record([name, "-", "1M", call, "one", contender], await runFresh(job));
      }
    }
  }
  return String(rows);
}
