/** A browser's `encodeInto` is slow to start, so a loop is faster up to this length. */
export const SHORT = 160;
