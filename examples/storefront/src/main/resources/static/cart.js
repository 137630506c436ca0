import { get, send } from "./api.js";
import { chosen, showShelf } from "./products.js";
import { act, button, byId, fill, notify, price, titled } from "./view.js";

/** @typedef {{ product: import("./api.js").Product, quantity: number }} Line */

/** @type {Line[]} */
let cart = [];
/** One key for each state of the cart, so paying again after a lost reply makes no second order. */
let checkoutKey = "";

/** @param {Line[]} lines */
function draw(lines) {
  cart = lines;
  checkoutKey = crypto.randomUUID();
  fill("cart", lines, ({ product, quantity }) => [
    titled(product.name, `${quantity} × ${price(product.cents)}`),
    button("−", () => change(product.id, -1), `One fewer ${product.name}`),
    button("+", () => change(product.id, 1), `One more ${product.name}`),
  ]);
  const total = lines.reduce((sum, { product, quantity }) => sum + product.cents * quantity, 0);
  Object.assign(byId("pay"), {
    hidden: !lines.length,
    textContent: `Place order · ${price(total)}`,
  });
}

/** @type {(id: number, by: number) => Promise<void>} */
async function change(id, by) {
  const quantity = (cart.find((line) => line.product.id === id)?.quantity ?? 0) + by;
  draw(await send("PUT", `cart/${id}`, { quantity }));
}

export async function showCart() {
  /** @type {[Line[], { id: number, cents: number }[]]} */
  const [lines, orders] = await Promise.all([get("cart"), get("orders")]);
  draw(lines);
  fill("orders", orders, ({ id, cents }) => [`Order ${id} · ${price(cents)}`]);
}

act(byId("add"), () => change(chosen.id, 1));

act(byId("pay"), async () => {
  const items = Object.fromEntries(cart.map(({ product, quantity }) => [product.id, quantity]));
  const order = await send("POST", "orders", { items }, { "Idempotency-Key": checkoutKey });
  notify(`Order ${order.id} is placed. Nothing is charged in this example.`);
  await Promise.all([showCart(), showShelf()]);
});
