// Everything is written as text nodes, so nothing that a shopper types becomes markup.

import { Refusal } from "./api.js";

const NOTICE_MS = 6000;
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
let noticeTimer = 0;

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {number} cents */
export const price = (cents) => dollars.format(cents / 100);

/** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {(title: Node | string, detail: Node | string) => HTMLElement} */
export const titled = (title, detail) => element("div", title, element("small", detail));

/**
 * Names need not be unique, so each comes with its shopper's number.
 * @param {import("./api.js").Shopper} shopper
 */
export const nameOf = ({ id, name }) => element("span", element("bdi", name), ` #${id}`);

/** @type {<T>(id: string, items: T[], row: (item: T, at: number) => (Node | string)[]) => void} */
export const fill = (id, items, row) =>
  byId(id).replaceChildren(...items.map((item, at) => element("li", ...row(item, at))));

/** @param {string} text */
export function notify(text, fault = false) {
  Object.assign(byId("notice"), { textContent: text, className: fault ? "fault" : "" });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => byId("notice").replaceChildren(), NOTICE_MS);
}

/** @param {unknown} error */
export const report = (error) =>
  notify(error instanceof Refusal ? error.message : "The shop did not answer. Try again.", true);

/**
 * Runs the action on a form's submit or a button's click, one at a time, and reports its failure.
 * @type {(target: HTMLElement, action: () => Promise<unknown>) => HTMLElement}
 */
export function act(target, action) {
  target.addEventListener(target instanceof HTMLFormElement ? "submit" : "click", async (event) => {
    event.preventDefault();
    if (target.ariaBusy) return;
    target.ariaBusy = "true";
    await action().catch(report);
    target.ariaBusy = null;
  });
  return target;
}

/** @type {(label: Node | string, action: () => Promise<unknown>, name?: string) => HTMLElement} */
export const button = (label, action, name) =>
  Object.assign(act(element("button", label), action), { ariaLabel: name ?? null });
