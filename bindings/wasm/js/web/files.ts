// Stands for node/files.ts where there are no files.

import { BloomwireError } from "../error.js";

function refuse(): never {
  throw new BloomwireError("Unsupported", "save and load need Node: use toBytes and fromBytes");
}

export { refuse as readFile, refuse as replaceFile };
