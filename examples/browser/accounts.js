// The authority on names, and the filter that the `bloomwire` command builds from them.

import { execFileSync } from "node:child_process";

const ADJECTIVES =
  `amber bold brave brisk calm clever cosmic crimson dusty eager fuzzy gentle golden
  happy hazy icy jolly keen lively lucky lunar mellow merry misty noble olive polar proud quick quiet
  rapid rosy rusty silent silver sleepy snowy solar sunny swift tidy tiny vivid wild wise witty young
  zesty`.split(/\s+/);
const ANIMALS = `ant badger bat bear beaver bee bison camel cat crab crane crow deer dingo dove duck
  eagle eel elk falcon ferret finch fox frog gecko goat goose hare hawk heron ibis koala lark lemur
  llama lynx mole moose moth newt otter owl panda puma quail raven robin seal shark sloth swan tiger
  toad trout wolf wren yak zebra`.split(/\s+/);

export class Accounts {
  #names = new Set(ADJECTIVES.flatMap((first) => ANIMALS.map((second) => `${first}_${second}`)));
  /** @type {Buffer | null} */
  #filter = null;

  /** @type {(name: string) => boolean} */
  isTaken = (name) => this.#names.has(name);

  /**
   * @param {string} name
   * @returns {void}
   */
  register(name) {
    this.#names.add(name);
    this.#filter = null;
  }

  /**
   * A real site would run this command from a scheduled job, and serve the file that it writes.
   * @returns {Buffer}
   */
  filter() {
    return (this.#filter ??= execFileSync("bloomwire", ["build", "--error-rate", "1%", "-o", "-"], {
      input: [...this.#names].join("\n"),
      maxBuffer: Infinity,
    }));
  }
}
