// What the small build has in place of index.ts.

import { BloomwireError } from "../error.js";

function refuse(): never {
  throw new BloomwireError("Unsupported", `for other libraries' filters, import "bloomwire/full"`);
}

export {
  refuse as Digester,
  refuse as namesOf,
  refuse as planForeignWords,
  refuse as readGuava,
  refuse as readRedisBloom,
  refuse as writeGuava,
};
