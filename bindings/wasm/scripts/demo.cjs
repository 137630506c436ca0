// usage: demo.cjs FILTER KEYS_FILE. Prints the demo's row, or fails if a key is missed.

const { readFileSync } = require("node:fs");
const { BloomFilter } = require("bloomwire");

// Keys are bytes, and need not be UTF-8.
function* lines(bytes) {
  for (let start = 0, end; (end = bytes.indexOf("\n", start)) >= 0; start = end + 1) {
    yield bytes.subarray(start, end);
  }
}

const [filter, keys] = process.argv.slice(2);
const answers = BloomFilter.load(filter).hasMany(lines(readFileSync(keys)));
const missed = answers.filter((found) => !found).length;
if (missed > 0) {
  console.error(`error: Node misses ${missed} of ${answers.length} lines`);
  process.exit(1);
}
console.log(
  `Node ${process.versions.node}`.padEnd(17) +
    `finds all ${answers.length.toLocaleString("en")} lines`,
);
