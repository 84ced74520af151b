// Messages at the foot of the window, where they are seen from anywhere on the page.

import { messageOf } from "./api.js";
import { button, byId, el, iconButton } from "./dom.js";

const MOST_SHOWN = 3;
const READING_TIME = 6000; // milliseconds

/**
 * A success disappears after a while. A failure, or a message with a button, stays until it is dismissed.
 * @param {string} text
 * @param {"good" | "bad"} tone
 * @param {HTMLElement} [action]
 */
export function toast(text, tone, action) {
  const shelf = byId("toasts");
  const dismiss = iconButton("×", "Dismiss", () => element.remove());
  /** @type {HTMLElement} */
  const element = el("p", { class: `notice line ${tone}` }, el("span", {}, text), action, dismiss);
  shelf.append(element);
  if (shelf.children.length > MOST_SHOWN) shelf.firstElementChild?.remove();
  if (tone === "good" && !action) setTimeout(() => element.remove(), READING_TIME);
  return element;
}

/**
 * @param {string} text what was done
 * @param {() => unknown} undo if it fails, it can be tried again
 */
export function offerUndo(text, undo) {
  async function attempt() {
    element.remove();
    try {
      await undo();
    } catch (error) {
      offerUndo(text, undo);
      toast(`Not undone. ${messageOf(error)}`, "bad");
    }
  }
  const element = toast(text, "good", button("Undo", attempt, { "data-removes": true }));
}
