import { get, send } from "./api.js";
import { button, fill, nameOf, titled } from "./view.js";

/** @typedef {import("./api.js").Shopper} Shopper */

/** @param {Shopper} shopper */
async function inCommon({ id }) {
  /** @type {Shopper[]} */
  const common = await get(`follows/${id}/common`);
  return common.length ? `You both follow ${common.map(({ name }) => name).join(", ")}` : "";
}

/**
 * Lists those that one follows, then suggestions, then the newest shoppers.
 * @param {Shopper} me
 */
export async function showPeople(me) {
  /** @type {Shopper[][]} */
  const [followed, suggested, newest] = await Promise.all(
    ["follows", "suggestions", "shoppers"].map(get),
  );
  const people = new Map([...followed, ...suggested, ...newest].map((one) => [one.id, one]));
  people.delete(me.id);
  const rows = await Promise.all(
    [...people.values()].map(async (person) => {
      /** @param {Shopper[]} group */
      const isIn = (group) => group.some(({ id }) => id === person.id);
      const following = isIn(followed);
      const detail = following ? await inCommon(person) : isIn(suggested) ? "Suggested" : "";
      const toggle = button(following ? "Unfollow" : "Follow", async () => {
        await send(following ? "DELETE" : "PUT", `follows/${person.id}`);
        await showPeople(me);
      });
      return [titled(nameOf(person), detail), toggle];
    }),
  );
  fill("people", rows, (row) => row);
}
