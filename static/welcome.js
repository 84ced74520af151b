// The two ways to begin, shown until one has been used in this browser.

import { button, el } from "./dom.js";
import { address } from "./router.js";
import { recall, remember } from "./storage.js";

/** @param {() => void} ask takes the user to the prompt */
export function createWelcome(ask) {
  const askOnce = () => {
    close();
    ask();
  };
  const element = el(
    "section",
    { class: "welcome", "aria-label": "Two ways to begin" },
    way(
      button("Ask once and compare", askOnce, { class: "primary" }),
      "Type a prompt, and read your models' answers side by side. The other tabs make them a team.",
    ),
    way(
      el(
        "a",
        { class: "button primary", href: address("harness"), onclick: close },
        "Find the best model for my task",
      ),
      "Drop a spreadsheet of your questions on this page. Each model is scored, and one is recommended.",
    ),
  );

  function close() {
    element.hidden = true;
    remember("welcome", { closed: true });
  }

  /** @param {boolean} isHome whether the address names neither a tab nor a run */
  function show(isHome) {
    element.hidden = !isHome || recall("welcome", { closed: false }).closed;
  }

  return { element, show, close };
}

/**
 * @param {HTMLElement} control
 * @param {string} about
 */
function way(control, about) {
  return el("div", { class: "panel" }, control, el("p", { class: "hint" }, about));
}
