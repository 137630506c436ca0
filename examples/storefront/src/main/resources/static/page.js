// Starts the page, and handles joining, verifying an address and selling.

import { getUnless, send } from "./api.js";
import { showCart } from "./cart.js";
import { startFinder } from "./finder.js";
import { showPeople } from "./people.js";
import { showProduct, showShelf, showTopTen } from "./products.js";
import { act, byId, input, nameOf, notify, report } from "./view.js";

/** @param {import("./api.js").Shopper | null} me */
async function showShopper(me) {
  byId("join").hidden = Boolean(me);
  byId("me").hidden = byId("community").hidden = !me;
  if (!me) return;
  byId("me").replaceChildren("Shopping as ", nameOf(me));
  byId("verification").hidden = me.verified;
  byId("selling").hidden = !me.verified;
  await Promise.all([showCart(), showPeople(me)]);
}

act(byId("join"), async () =>
  showShopper(await send("POST", "shoppers", { name: input("name").value })),
);

act(byId("send-code"), async () => {
  const { code, notice } = await send("POST", "codes", { email: input("email").value });
  byId("stand-in").textContent = `${notice} It lasts 5 minutes: ${code}`;
  byId("check-code").hidden = false;
});

act(byId("check-code"), async () =>
  showShopper(await send("POST", "codes/check", { code: input("code").value })),
);

act(byId("sell"), async () => {
  const product = await send("POST", "products", {
    name: input("offer-name").value,
    cents: Math.round(input("offer-price").valueAsNumber * 100),
    stock: input("offer-stock").valueAsNumber,
  });
  /** @type {HTMLFormElement} */ (byId("sell")).reset();
  notify(`Listed as product ${product.id}.`);
  await Promise.all([showShelf(), showProduct(product)]);
});

Promise.all([
  startFinder(),
  showShelf().then(([first]) => showProduct(first)),
  showTopTen(),
  getUnless("me", 401).then(showShopper),
]).catch(report);
