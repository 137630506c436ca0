// What the small build has in place of index.ts.

import { BloomwireError } from "../error.js";

function refuse(): never {
  const message = `for growing filters and windows, import "bloomwire/full"`;
  throw new BloomwireError("Unsupported", message);
}

export {
  refuse as asGrowing,
  refuse as asWindow,
  refuse as planLayeredWords,
  refuse as refuseGrowth,
};
