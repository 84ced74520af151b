// `data-action="expand"` opens the row below; `data-action="density"` opens folds up to a level.

import { all, within } from "./dom.js";
import { served } from "./tree.js";

/**
 * @param {HTMLElement} root
 * @returns {() => void} to call after each patch
 */
export function enableFolding(root) {
  /** @type {WeakMap<Element, boolean>} whether the server had each fold open when last seen */
  const seen = new WeakMap();
  /** @type {WeakSet<Element>} the density buttons that the user has pressed */
  const chosen = new WeakSet();
  /** @type {WeakSet<Element>} texts that were shown whole, as one is while it is being written */
  const whole = new WeakSet();

  root.addEventListener("click", (event) => {
    const row = within(event, '[data-action="expand"]');
    if (row && !within(event, "a, button")) toggleRow(row);
    const pressed = within(event, '[data-action="density"]');
    if (!pressed?.parentElement) return;
    chosen.add(pressed);
    for (const each of pressed.parentElement.children) {
      each.setAttribute("aria-pressed", String(each === pressed));
    }
    for (const fold of foldsBeside(pressed)) setDensity(fold, pressed);
  });

  root.addEventListener("keydown", (event) => {
    const row = within(event, '[data-action="expand"]');
    if (!row || row !== event.target || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    toggleRow(row);
  });

  return () => {
    for (const clamp of all(root, ".clamp")) {
      const toggle = clamp.querySelector(":scope > .more");
      if (!toggle) whole.add(clamp);
      else if (whole.delete(clamp)) toggle.toggleAttribute("open", true);
    }
    for (const row of all(root, '[data-action="expand"]:not([aria-expanded])')) {
      row.setAttribute("aria-expanded", "false");
    }
    for (const pressed of all(root, '[data-action="density"][aria-pressed="true"]')) {
      for (const fold of foldsBeside(pressed)) {
        const open = "open" in served(fold);
        if (chosen.has(pressed) && seen.get(fold) !== open) setDensity(fold, pressed);
        seen.set(fold, open);
      }
    }
  };
}

/** @param {HTMLElement} row */
function toggleRow(row) {
  const detail = row.nextElementSibling;
  if (detail?.matches("tr.detail")) {
    row.setAttribute("aria-expanded", String(!detail.toggleAttribute("hidden")));
  }
}

/** @param {HTMLElement} button */
function foldsBeside(button) {
  const scope = button.parentElement?.parentElement;
  return scope ? all(scope, "details[data-level]") : [];
}

/**
 * @param {HTMLElement} fold
 * @param {HTMLElement} button
 */
function setDensity(fold, button) {
  fold.toggleAttribute("open", Number(fold.dataset.level) <= Number(button.dataset.level));
}
