// The keys of the input files, as a program would hold them.

const INTEGERS = ["ids", "short-ids"];

/** Keys as a parsed request holds them: each its own string, not a slice of the file. */
export function parse(input, text, limit) {
  const keys = text.trimEnd().split("\n", limit);
  return JSON.parse(JSON.stringify(INTEGERS.includes(input) ? keys.map(Number) : keys));
}

export function split(keys, size) {
  const length = Math.ceil(keys.length / size);
  return Array.from({ length }, (_, at) => keys.slice(at * size, (at + 1) * size));
}

/** The first `count` keys to add, and as many to look up, of which a scattered half are those. */
export function smallWorkload(keys, count) {
  const scatter = (at) => Math.abs(Math.sin(at) * 1e4) % 1;
  const order = Array.from({ length: count }, (_, at) => count / 2 + at);
  order.sort((a, b) => scatter(a) - scatter(b));
  return { added: keys.slice(0, count), probes: order.map((at) => keys[at]) };
}
