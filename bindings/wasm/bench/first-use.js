// What a new process or page does first. It imports nothing until the clock has started.

/** Gives the nanoseconds from the import to the first answer, from `file` if there is one. */
export async function timeFirstUse({ contender, specifier, file, member, hashes }) {
  const files = globalThis.process && (await import("node:fs"));
  const start = performance.now();
  const { BloomFilter } = await import(specifier);
  let found;
  if (!file) {
    // The Wasm is compiled and instantiated on first use.
    if (contender === "bloomwire") new BloomFilter({ capacity: 1 });
    else BloomFilter?.withTargetError(1, 0.001);
  } else if (contender === "bloomwire") {
    found = (files ? BloomFilter.load(file) : await BloomFilter.fetch(file)).has(member);
  } else {
    const words = files ? files.readFileSync(file).buffer : await (await fetch(file)).arrayBuffer();
    // The floor exports nothing, and only reads the file.
    found = !BloomFilter || new BloomFilter(new Uint32Array(words), hashes).test(member);
  }
  if (file && !found) throw new Error(`${contender} lost a key`);
  return (performance.now() - start) * 1e6;
}
