// What the small build has in place of index.ts.

import { BloomwireError } from "../error.js";

function refuse(): never {
  throw new BloomwireError("Unsupported", 'import Guard from "bloomwire/full"');
}

export class Guard {
  static local = refuse;

  constructor() {
    refuse();
  }
}

export { refuse as Claim };
