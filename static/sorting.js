// Sorts `table[data-sortable]` by a column. What is unknown comes last, in both directions.

import { all, el } from "./dom.js";

const UNKNOWN = ["", "–"];
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Give new tables their buttons and keep sorted ones sorted. Call it after each patch.
 * @param {HTMLElement} root
 */
export function keepSorted(root) {
  for (const table of /** @type {HTMLTableElement[]} */ (all(root, "table[data-sortable]"))) {
    for (const heading of headingsOf(table)) {
      const control = heading.querySelector("button.sort") ?? addButton(table, heading);
      const label = `Sort by ${heading.textContent}`;
      if (control.getAttribute("aria-label") !== label) control.setAttribute("aria-label", label);
    }
    sort(table);
  }
}

/** @param {HTMLTableElement} table */
function headingsOf(table) {
  return [...(table.tHead?.rows[0]?.cells ?? [])];
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function addButton(table, heading) {
  const onclick = () => {
    const order = heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
    for (const each of headingsOf(table)) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    sort(table);
  };
  const attributes = { type: "button", class: "sort", "data-only": "page", onclick };
  return heading.appendChild(el("button", attributes));
}

/** @param {HTMLTableElement} table */
function sort(table) {
  const heading = headingsOf(table).find((each) => each.hasAttribute("aria-sort"));
  const bodies = [...table.tBodies];
  if (!heading || !bodies[0]) return;
  const grouped = bodies.length > 1 || bodies[0].querySelector(":scope > tr.detail");
  /** @type {[Element, HTMLTableRowElement | undefined][]} what moves, and the row it goes by */
  const units = grouped
    ? bodies.map((b) => [b, b.rows[0]])
    : [...bodies[0].rows].map((r) => [r, r]);
  const direction = heading.getAttribute("aria-sort") === "ascending" ? 1 : -1;
  const sorted = units
    .map(([unit, row]) => ({ unit, value: valueOf(row?.cells[heading.cellIndex]) }))
    .sort((a, b) => compare(a.value, b.value, direction))
    .map(({ unit }) => unit);
  if (sorted.every((unit, place) => unit === units[place]?.[0])) return;
  const focused = document.activeElement;
  (grouped ? table : bodies[0]).append(...sorted);
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

/** @param {HTMLElement | undefined} cell */
function valueOf(cell) {
  const text = (cell?.dataset.value ?? cell?.textContent ?? "").trim();
  if (UNKNOWN.includes(text)) return null;
  return Number.isNaN(Number(text)) ? text : Number(text);
}

/**
 * @param {string | number | null} a
 * @param {string | number | null} b
 * @param {number} direction
 */
function compare(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === "number" && typeof b === "number") return (a - b) * direction;
  return collator.compare(String(a), String(b)) * direction;
}
