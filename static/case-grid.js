// Handles a scorecard's `data-action`s: "filter", "open" and "play".

import { get, messageOf } from "./api.js";
import { openDialog } from "./dialog.js";
import { all, el, notice, within } from "./dom.js";
import { enableFolding } from "./folding.js";
import { keepSorted } from "./sorting.js";
import { showView } from "./tree.js";

/** @typedef {(tree: HTMLElement, onDecided: () => void) => void} EnableCell */

const FILTER = '[data-action="filter"]';
const CELL = '[data-action="open"]';
const SHOWN_CELL = `tr:not([data-filtered]) > ${CELL}`;

/**
 * @param {HTMLElement} root
 * @param {() => string} currentUrl of the result that is shown
 * @param {EnableCell} enableCell
 * @returns {{update: () => void, reset: () => void}} call `update` after each patch
 */
export function enableGrid(root, currentUrl, enableCell) {
  let flag = "all";
  /** @type {HTMLElement | null} the grid is one stop for Tab, and the arrow keys move within it */
  let tabStop = null;

  root.addEventListener("click", (event) => {
    const [filter, cell] = [within(event, FILTER), within(event, CELL)];
    if (cell) openCell(currentUrl(), cell, enableCell);
    if (!filter) return;
    flag = filter.dataset.flag ?? flag;
    update();
  });
  root.addEventListener("keydown", (event) => {
    const cell = within(event, CELL);
    if (!cell || event.altKey || event.ctrlKey || event.metaKey) return;
    if (["Enter", " "].includes(event.key)) openCell(currentUrl(), cell, enableCell);
    else if (event.key.startsWith("Arrow")) neighbour(root, cell, event.key)?.focus();
    else return;
    event.preventDefault();
  });
  root.addEventListener("focusin", (event) => {
    tabStop = within(event, CELL) ?? tabStop;
    keepOneTabStop();
  });
  enablePlaying(root);

  function update() {
    if (!all(root, FILTER).some((each) => each.dataset.flag === flag)) flag = "all";
    for (const each of all(root, FILTER)) {
      each.setAttribute("aria-pressed", String(each.dataset.flag === flag));
    }
    for (const row of all(root, "tr[data-flags]")) {
      row.toggleAttribute("data-filtered", !row.dataset.flags?.split(" ").includes(flag));
    }
    keepOneTabStop();
  }

  function keepOneTabStop() {
    if (!root.contains(tabStop) || !tabStop?.matches(SHOWN_CELL)) {
      tabStop = root.querySelector(SHOWN_CELL);
    }
    for (const cell of all(root, `${CELL}:not([tabindex="-1"])`)) {
      if (cell !== tabStop) cell.tabIndex = -1;
    }
    if (tabStop) tabStop.tabIndex = 0;
  }

  return { update, reset: () => void (flag = "all") };
}

/**
 * The nearest cell in an arrow's direction that has an answer and is not filtered out.
 * @param {HTMLElement} root
 * @param {HTMLElement} cell
 * @param {string} arrow
 */
function neighbour(root, cell, arrow) {
  const shared = ["ArrowUp", "ArrowDown"].includes(arrow) ? "setup" : "case";
  const line = all(root, SHOWN_CELL).filter((each) => each.dataset[shared] === cell.dataset[shared]);
  return line[line.indexOf(cell) + (["ArrowUp", "ArrowLeft"].includes(arrow) ? -1 : 1)];
}

/**
 * @param {string} url the result's
 * @param {HTMLElement} cell
 * @param {EnableCell} enableCell
 */
async function openCell(url, { dataset }, enableCell) {
  const where = { case: dataset.case ?? "", setup: dataset.setup ?? "" };
  const [tree, loading] = [el("div"), el("p", { class: "hint" }, "Loading…")];
  const keepFolded = enableFolding(tree);
  enablePlaying(tree);
  const dialog = openDialog(`${where.case} · ${where.setup}`, "wide", loading, tree);
  enableCell(tree, () => dialog.close());
  try {
    showView(tree, [(await get(`${url}/cell?${new URLSearchParams(where)}`)).view]);
    keepFolded();
    keepSorted(tree);
    loading.remove();
  } catch (error) {
    loading.replaceWith(notice(messageOf(error), "bad"));
  }
}

/** @param {HTMLElement} root */
function enablePlaying(root) {
  root.addEventListener("click", (event) => {
    const pressed = within(event, '[data-action="play"]');
    if (!pressed) return;
    const title = pressed.textContent ?? "";
    const frame = el("iframe", { sandbox: "allow-scripts", src: pressed.dataset.src, title });
    frame.addEventListener("load", () => frame.focus(), { once: true });
    openDialog(title, "wide", frame);
  });
}
