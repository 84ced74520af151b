// A modal dialog that is on the page only while it is open.

import { messageOf } from "./api.js";
import { button, el, notice, redraw } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {string} title
 * @param {"narrow" | "wide"} width
 * @param {Child[]} children
 */
export function openDialog(title, width, ...children) {
  /** @type {HTMLDialogElement} */
  const dialog = el(
    "dialog",
    { class: `sheet ${width}`, "aria-label": title },
    el("header", { class: "line" }, el("h2", {}, title), button("Close", () => dialog.close())),
    el("div", { class: "content" }, ...children),
  );
  return showDialog(dialog);
}

/**
 * It closes when the address changes, as on Back.
 * @param {HTMLDialogElement} dialog
 */
export function showDialog(dialog) {
  const close = () => dialog.close();
  addEventListener("hashchange", close);
  dialog.addEventListener("close", () => {
    removeEventListener("hashchange", close);
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A form that sends one request at a time, and stays as it was filled in if that is refused.
 * @param {string} action what its button says
 * @param {() => Promise<unknown>} send
 * @param {Child[]} fields
 */
export function dialogForm(action, send, ...fields) {
  const problem = el("div");
  const submit = el("button", { class: "primary" }, action);
  const form = el("form", { class: "stack" }, ...fields, problem, submit);
  let sending = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    redraw(problem);
    await send().catch((error) => redraw(problem, notice(messageOf(error), "bad")));
    sending = false;
  });
  return form;
}
