/** Up to this length, a loop encodes a string faster than `encodeInto`. */
export const SHORT = 24;
