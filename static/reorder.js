// Reorders a list by its `.handle`s: dragged by mouse or finger, or moved with the arrow keys.

import { within } from "./dom.js";

/**
 * @param {HTMLElement} list
 * @param {(from: number, to: number) => void} move
 */
export function enableReordering(list, move) {
  /** @type {{from: number, to: number} | null} */
  let drag = null;
  const rows = () => [...list.children];
  const placeOf = (/** @type {Event} */ event) => {
    const handle = within(event, ".handle");
    return rows().findIndex((row) => row.contains(handle));
  };

  function mark() {
    rows().forEach((row, place) => {
      row.classList.toggle("dragged", place === drag?.from);
      row.classList.toggle("drop-above", place === drag?.to && place < drag.from);
      row.classList.toggle("drop-below", place === drag?.to && place > drag.from);
    });
  }

  /** @param {boolean} dropped */
  function finish(dropped) {
    const ended = drag;
    drag = null;
    mark();
    if (dropped && ended && ended.from !== ended.to) move(ended.from, ended.to);
  }

  list.addEventListener("keydown", (event) => {
    if (event.key === "Escape") finish(false);
    const from = placeOf(event);
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (from < 0 || !step) return;
    event.preventDefault();
    if (rows()[from + step]) move(from, from + step);
  });

  list.addEventListener("pointerdown", (event) => {
    const from = placeOf(event);
    if (from < 0 || event.button !== 0) return;
    within(event, ".handle")?.setPointerCapture(event.pointerId);
    drag = { from, to: from };
    mark();
  });

  list.addEventListener("pointermove", (event) => {
    if (!drag) return;
    const under = rows().findIndex((row) => event.clientY < row.getBoundingClientRect().bottom);
    drag.to = under < 0 ? rows().length - 1 : under;
    mark();
  });

  list.addEventListener("pointerup", () => finish(true));
  list.addEventListener("pointercancel", () => finish(false));
}
