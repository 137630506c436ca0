// Adds and lookups, the same in Node and in a browser.

import { contendersFor } from "./contenders.js";
import { parse, smallWorkload, split } from "./keys.js";
import { CAPACITIES, nanosecondsSince, Rows } from "./rows.js";

const REPEATS = { "1k": 5, "1M": 3, "100M": 2 };
const KEYS_WHEN_LOOPED = 200_000;
const KEYS_CHECKED = 20_000;

const shaped = ({ batch }, keys) => (batch ? split(keys, batch) : keys);

/**
 * Gives the rows of one case. `read` gives the text of an input file. The case may ask for more
 * sizes of batch, for floors, for other `mixes` of present and absent keys, and for the filters' accuracy.
 */
export async function measure(
  { host, input, size, kind = "fixed", batches, floors, mixes = [], accuracy },
  read,
) {
  const load = async (name, limit) => parse(input, await read(`${input}.${name}.txt`), limit);
  const capacity = CAPACITIES[size];
  const isLooped = capacity < KEYS_WHEN_LOOPED;
  const workload = isLooped
    ? smallWorkload(await load("added", 2 * capacity), capacity)
    : { added: await load("added"), probes: await load("probes") };
  const mixed = [];
  for (const mix of mixes) mixed.push([`${input}, mostly ${mix}`, "lookup", await load(mix)]);

  const entrants = contendersFor(kind, batches, floors).map((contender) => {
    const { sample, batch } = contender;
    const { added, probes } =
      sample && !isLooped ? smallWorkload(workload.added, sample) : workload;
    const steps = [
      [input, "add", added],
      [input, "lookup", probes],
      ...(sample || batches?.includes(batch) ? [] : mixed),
    ];
    return {
      contender,
      added,
      loops: isLooped && !sample ? KEYS_WHEN_LOOPED / capacity : 1,
      steps: steps.map(([label, call, keys]) => [
        label,
        call,
        shaped(contender, keys),
        keys.length,
      ]),
    };
  });

  const rows = new Rows();
  const name = kind === "fixed" ? host : `${host}, ${kind}`;
  for (let repeat = 0; repeat < REPEATS[size]; repeat++) {
    for (const entrant of entrants) {
      const { contender, loops, steps } = entrant;
      entrant.filter = contender.renew(capacity, entrant.filter);
      for (const [label, call, keys, count] of steps) {
        const start = performance.now();
        for (let loop = 0; loop < loops; loop++) contender[call](entrant.filter, keys);
        const time = nanosecondsSince(start) / loops / count;
        rows.record([name, label, size, call, contender.mode, contender.name], time);
      }
    }
  }
  entrants.filter(({ contender }) => !contender.name.startsWith("floor:")).forEach(requireAdded);
  return [rows, ...(accuracy ? accuracyLines(name, entrants, workload) : [])].join("\n");
}

function requireAdded({ contender, filter, added }) {
  const stride = Math.ceil(added.length / KEYS_CHECKED);
  const keys = added.filter((_, at) => at % stride === 0);
  if (contender.lookup(filter, shaped(contender, keys)) !== keys.length) {
    throw new Error(`${contender.name} lost a key in mode ${contender.mode}`);
  }
}

function accuracyLines(name, entrants, { added, probes }) {
  const members = new Set(added);
  const strangers = probes.filter((key) => !members.has(key));
  return entrants
    .filter(({ contender }) => contender.bits && !contender.sample)
    .map(({ contender, filter }) => {
      const rate = contender.lookup(filter, strangers) / strangers.length;
      const bits = contender.bits(filter) / added.length;
      return ["=", name, contender.name, bits.toFixed(2), rate.toFixed(6)].join("\t");
    });
}
