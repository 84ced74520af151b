// A row of buttons, each with its first letter as a keyboard shortcut.

import { all, button, el } from "./dom.js";

/** @param {string} label */
export function createKeyedButtons(label) {
  const element = el("div", { class: "ballot", role: "group", "aria-label": label });

  /** @param {KeyboardEvent} event */
  function press(event) {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toUpperCase();
    const wanted = all(element, "button").find((each) => each.getAttribute("aria-keyshortcuts") === key);
    if (!wanted) return;
    event.preventDefault(); // or the letter would be typed into a box that the button opens
    wanted.click();
  }

  // A double click must not land on the button that has taken the first one's place.
  element.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  return { element, press };
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [look]
 */
export function keyed(label, action, look) {
  const key = label.charAt(0);
  const control = button(label, action, { class: look, "aria-keyshortcuts": key, "data-focus": key });
  control.append(el("kbd", { "aria-hidden": true }, key));
  return control;
}
