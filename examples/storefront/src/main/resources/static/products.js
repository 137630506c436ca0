// The shelf, the top ten, and the chosen product with its likes and comments.

import { get, send } from "./api.js";
import { act, button, byId, element, fill, input, nameOf, price, titled } from "./view.js";

/** @typedef {import("./api.js").Product} Product */

/** @type {Product} */
export let chosen;

export async function showShelf() {
  /** @type {(Product & { stock: number })[]} */
  const shelf = await get("shelf");
  fill("shelf", shelf, (product) => {
    const detail = `${price(product.cents)} · ${product.stock ? `${product.stock} left` : "sold out"}`;
    return [
      button(titled(product.name, detail), async () => {
        await showProduct(product);
        byId("product").scrollIntoView({ block: "nearest" });
      }),
    ];
  });
  return shelf;
}

export async function showTopTen() {
  /** @type {{ product: Product, likes: number }[]} */
  const top = await get("top");
  fill("top", top, ({ product, likes }, at) => [
    element("div", `${at + 1}. ${product.name}`),
    `♥ ${likes}`,
  ]);
}

/** @type {Product} */
let wanted;

/** @param {Product} product */
export async function showProduct(product) {
  wanted = product;
  /** @type {[{ likes: number, mine: boolean }, { author: import("./api.js").Shopper, text: string }[]]} */
  const [{ likes, mine }, comments] = await Promise.all([
    get(`products/${product.id}/likes`),
    get(`products/${product.id}/comments`),
  ]);
  if (wanted !== product) return;
  chosen = product;
  byId("product").hidden = false;
  byId("product-number").textContent = `Product ${product.id}`;
  byId("product-name").textContent = `${product.name} · ${price(product.cents)}`;
  Object.assign(byId("like"), {
    textContent: `${mine ? "Liked" : "Like"} · ${likes}`,
    ariaPressed: String(mine),
  });
  fill("comments", comments, ({ author, text }) => [titled(text, nameOf(author))]);
}

act(byId("like"), async () => {
  await send(byId("like").ariaPressed === "true" ? "DELETE" : "PUT", `products/${chosen.id}/likes`);
  await Promise.all([showProduct(chosen), showTopTen()]);
});

// The second click of a double click would take the like back.
byId("like").addEventListener(
  "click",
  (event) => event.detail > 1 && event.stopImmediatePropagation(),
  { capture: true },
);

act(byId("comment"), async () => {
  await send("POST", `products/${chosen.id}/comments`, { text: input("text").value });
  input("text").value = "";
  await showProduct(chosen);
});
