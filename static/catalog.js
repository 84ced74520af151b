// "Add a model": the installed models, to search, sort, filter, star and add to the chain.

import { showDialog } from "./dialog.js";
import { button, el, iconButton, redraw, select } from "./dom.js";
import { mostSeats, newSeat, roleAt } from "./drafts.js";
import { cautions, installed, objection, onModels, refreshModels } from "./models.js";
import { recall, remember } from "./storage.js";
import { sizeText } from "./wording.js";

/** @import { Mode, Model, Seat } from "./types.js" */

const ABILITIES = ["vision", "thinking", "tools", "audio", "OCR"];
const FAVORITES = "★ Favorites";

/** @type {Record<string, (a: Model, b: Model) => number>} */
const ORDERS = {
  "Smallest first": (a, b) => (a.size ?? Number.MAX_VALUE) - (b.size ?? Number.MAX_VALUE),
  "Largest first": (a, b) => (b.size ?? 0) - (a.size ?? 0),
  "By name": (a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }),
};

/**
 * @param {Mode} mode
 * @param {() => Seat[]} getSeats
 * @param {(seats: Seat[]) => void} setSeats
 */
export function openCatalog(mode, getSeats, setSeats) {
  const favorites = new Set(recall("favorites", /** @type {string[]} */ ([])));
  /** @type {Set<string>} */
  const filters = new Set();
  const most = mostSeats(mode);
  const reasonAgainst = (/** @type {Model} */ model) =>
    objection(model.name, mode, roleAt(mode, 1));
  const search = el("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search models",
    autofocus: true,
    oninput: draw,
  });
  const order = select(
    Object.keys(ORDERS).map((name) => [name, name]),
    "",
    draw,
    { "aria-label": "Sort models" },
  );
  const list = el("ul", { class: "models" });
  const total = el("small", { role: "status" });
  /** @type {HTMLDialogElement} */
  const dialog = el(
    "dialog",
    { class: "catalog", "aria-label": "Add a model" },
    el(
      "header",
      { class: "line" },
      el("h2", {}, "Add a model"),
      total,
      button("Done", () => dialog.close(), { class: "primary" }),
    ),
    el("div", { class: "line" }, search, order),
    el(
      "div",
      { class: "filters", role: "group", "aria-label": "Filters" },
      ...[...ABILITIES, FAVORITES].map(filterButton),
    ),
    list,
  );

  /** @param {string} name */
  function filterButton(name) {
    const control = button(
      name.charAt(0).toUpperCase() + name.slice(1),
      () => {
        control.setAttribute("aria-pressed", String(flip(filters, name)));
        draw();
      },
      { "aria-pressed": "false" },
    );
    return control;
  }

  /** @param {Model} model */
  function matches(model) {
    const marks = [...abilitiesOf(model), favorites.has(model.name) && FAVORITES];
    const text = [model.name, model.family, model.quantization, ...abilitiesOf(model)]
      .join(" ")
      .toLowerCase();
    const words = search.value.toLowerCase().split(/\s+/);
    return (
      [...filters].every((name) => marks.includes(name)) &&
      words.every((word) => text.includes(word))
    );
  }

  function draw() {
    const rank = (/** @type {Model} */ m) =>
      (reasonAgainst(m) ? 2 : 0) + (favorites.has(m.name) ? 0 : 1);
    const shown = installed.models
      .filter(matches)
      .sort(ORDERS[order.value])
      .sort((a, b) => rank(a) - rank(b));
    const empty = installed.models.length
      ? "No model matches. Clear the search or a filter."
      : installed.errors.join(" ") || "Looking for models…";
    redraw(list, ...shown.map(row), !shown.length && el("li", { class: "hint" }, empty));
    const count = getSeats().length;
    total.textContent = `${count} in the chain${count >= most ? `, the most that ${mode.title} takes` : ""}`;
  }

  /** @param {Model} model */
  function row(model) {
    const { name } = model;
    const [seats, reason, starred] = [getSeats(), reasonAgainst(model), favorites.has(name)];
    const copies = seats.filter((seat) => seat.model === name);
    const change = (/** @type {Seat[]} */ changed) => {
      setSeats(changed);
      draw();
    };
    const star = () => {
      flip(favorites, name);
      remember("favorites", [...favorites]);
      draw();
    };
    // Where there is one seat, a new model takes it over.
    const add = () =>
      change(
        most === 1 ? [{ ...newSeat(name), ...seats[0], model: name }] : [...seats, newSeat(name)],
      );
    const full = most === 1 ? copies.length > 0 : seats.length >= most;
    const facts = [
      model.parameter_size,
      model.quantization,
      sizeText(model.size),
      model.server && `on ${model.server}`,
    ];
    const badges = abilitiesOf(model).map((ability) => el("span", { class: "badge" }, ability));
    return el(
      "li",
      { class: reason ? "line unsuited" : "line" },
      iconButton(starred ? "★" : "☆", `Favorite ${name}`, star, {
        class: "icon star",
        "aria-pressed": String(starred),
        "data-focus": `star ${name}`,
      }),
      el(
        "div",
        { class: "about" },
        el("div", {}, el("strong", {}, name), ...badges, ...cautions(model)),
        el("small", {}, reason || facts.filter(Boolean).join(" · ")),
      ),
      iconButton(
        "−",
        `Remove one ${name}`,
        () => change(seats.filter((seat) => seat !== copies.at(-1))),
        { "aria-disabled": !copies.length, "data-focus": `fewer ${name}` },
      ),
      el("span", { class: copies.length ? "count chosen" : "count" }, String(copies.length)),
      iconButton("+", `Add ${name}`, add, {
        "aria-disabled": Boolean(reason) || full,
        "data-focus": `more ${name}`,
      }),
    );
  }

  dialog.addEventListener("close", onModels((changed) => changed && draw()));
  draw();
  showDialog(dialog);
  refreshModels(); // one may have been installed since the page last asked
}

/** @param {Model} model */
function abilitiesOf(model) {
  return ABILITIES.filter((name) =>
    name === "OCR" ? model.ocr : model.capabilities.includes(name),
  );
}

/**
 * @param {Set<string>} set
 * @param {string} member
 * @returns {boolean} whether it is now in the set
 */
function flip(set, member) {
  return !set.delete(member) && set.add(member).has(member);
}
