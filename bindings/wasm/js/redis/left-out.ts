// What the small build has in place of filter.ts.

import { BloomwireError } from "../error.js";

const refusal = (): Error =>
  new BloomwireError("Unsupported", 'import RedisFilter from "bloomwire/full"');
const reject = (): Promise<never> => Promise.reject(refusal());

export class RedisFilter {
  static create = reject;
  static createGrowing = reject;
  static createWindow = reject;
  static open = reject;
  static publish = reject;
  static createRedisson = reject;
  static openRedisson = reject;
  static openSpringRecipe = reject;

  constructor() {
    throw refusal();
  }
}
