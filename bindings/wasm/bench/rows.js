// The rows that benches/report reads.

export const ERROR_RATE = 0.001;
export const CAPACITIES = { "1k": 1e3, "1M": 1e6, "100M": 1e8 };

/** The best time so far of each row. */
export class Rows {
  #best = new Map();

  /** `labels` are the interface, keys, capacity, call, mode and contender. */
  record(labels, nanoseconds) {
    const row = labels.join("\t");
    this.#best.set(row, Math.min(nanoseconds, this.#best.get(row) ?? Infinity));
  }

  toString() {
    return [...this.#best].map(([row, time]) => `${row}\t${time.toFixed(2)}`).join("\n");
  }
}

export const nanosecondsSince = (start) => (performance.now() - start) * 1e6;
