// The chain panel, "Loaded Models": who takes part, in which order and with which settings.

import { openCatalog } from "./catalog.js";
import { all, announce, button, el, focusOn, notice, redraw, select } from "./dom.js";
import {
  apartRole,
  castCharacters,
  largestModel,
  mostSeats,
  roleAt,
  seatsOf,
  withoutCharacter,
} from "./drafts.js";
import { createLineups } from "./lineups.js";
import { memoryWarning } from "./memory-panel.js";
import { cautions, findModel, installed, isKnown, objection, onModels } from "./models.js";
import { enableReordering } from "./reorder.js";
import { characterControls, temperatureControl } from "./seat-controls.js";
import { labelsOf, nameControls } from "./seat-labels.js";
import { seatSettings } from "./seat-settings.js";
import { drawForm } from "./settings.js";
import { onVoices } from "./speech.js";
import { sizeText } from "./wording.js";

/** @import { Draft, Mode, Role, Seat } from "./types.js" */

const COLOURS = 8;

/**
 * @param {Mode} mode
 * @param {Draft} draft changed in place
 * @param {() => void} onChange
 * @param {() => void} onLineup called when a lineup was loaded, which may replace the settings
 * @param {boolean} [inHarness]
 * @returns {{element: HTMLElement, update: () => void, reset: () => void}} `update` follows a
 *   change of settings made elsewhere, and `reset` a change to the whole draft
 */
export function createChainPanel(mode, draft, onChange, onLineup, inHarness = false) {
  const settingsSlot = el("div");
  const apartSlot = el("div");
  const list = el("ol", { class: "chain", "aria-label": "Chain" });
  const notes = el("div", { class: "stack" });
  const add = button(mostSeats(mode) === 1 ? "Choose a model" : "Add a model", () =>
    openCatalog(mode, () => seats, setSeats),
  );
  const zero = button(
    "Set all to 0",
    () => {
      for (const seat of [...seats, draft.apart]) seat.temperature = 0;
      setSeats(seats);
    },
    { class: "quiet", title: "Set every temperature to 0" },
  );
  const lineups = createLineups(mode, draft, () => {
    reset();
    onLineup();
    onChange();
  });
  const element = el(
    "section",
    { class: "panel", "aria-label": "Loaded Models" },
    el("header", {}, el("h2", {}, "Loaded Models"), zero),
    settingsSlot,
    apartSlot,
    list,
    notes,
    add,
    lineups,
  );
  /** @type {Seat[]} */
  let seats = [];
  /** @type {string[]} */
  let labels = [];
  let showSettings = () => {};

  /** The first edit makes the mode's default chain the user's own. */
  function edited() {
    if (seats.length) draft.chain = seats;
    relabel();
    onChange();
  }

  function editedApart() {
    relabel();
    onChange();
  }

  function relabel() {
    const role = apartRole(mode, draft);
    const apart = role ? [{ ...draft.apart, model: apartModel(role) }] : [];
    labels = labelsOf([...seats, ...apart]);
    all(list, ".chair").forEach((chair, place) => {
      const label = labels[place] ?? "";
      for (const name of all(chair, ".seat")) name.textContent = name.title = label;
      nameControls(chair, label);
    });
    if (role) nameControls(apartSlot, role.label);
  }

  /** @param {Role} role */
  function apartModel(role) {
    return draft.apart.model || largestModel(mode, role, seats);
  }

  /** @param {Seat[]} changed */
  function setSeats(changed) {
    draft.chain = changed;
    draw();
    onChange();
  }

  function reset() {
    const own = mode.settings.filter((s) => s.with_chain);
    showSettings = drawForm(settingsSlot, own, draft.settings, onChange).update;
    draw();
  }

  function draw() {
    // The default chain is rebuilt each time. Reuse its old seat objects, so their folds stay open.
    const current = seatsOf(mode, draft).map((seat, place) =>
      !draft.chain && seats[place]?.model === seat.model ? seats[place] : seat,
    );
    seats = castCharacters(mode, current);
    redraw(list, ...seats.map(row));
    drawApart();
  }

  /**
   * @param {Seat} seat
   * @param {number} place
   */
  function row(seat, place) {
    const [role, most, model] = [roleAt(mode, place), mostSeats(mode), findModel(seat.model)];
    const surplus =
      place >= most &&
      `${mode.title} takes ${most === 1 ? "one model" : `${most} models`}. Remove this one.`;
    const problem = surplus || objection(seat.model, mode, role);
    const duplicate = () =>
      setSeats([...seats.slice(0, place + 1), withoutCharacter(seat), ...seats.slice(place + 1)]);
    const remove = () => {
      announce(`Removed ${labels[place]}.`);
      setSeats(seats.filter((other) => other !== seat));
      if (seats.length) focusOn(list, `remove ${Math.min(place, seats.length - 1)}`);
      else add.focus();
    };
    const head = el(
      "div",
      { class: "line" },
      el(
        "button",
        {
          type: "button",
          class: "icon handle",
          "data-label": "Move",
          title: "Drag, or press the up and down arrows",
          "data-focus": `move ${place}`,
        },
        "⠿",
      ),
      el("span", { class: "name" }, el("span", { class: "seat" })),
      roleAt(mode, 0) !== roleAt(mode, 1)
        ? el("span", { class: "badge" }, role.label)
        : el("small", {}, sizeText(model?.size ?? null)),
      button("", duplicate, {
        class: "icon duplicate",
        title: "Duplicate, with its settings",
        "data-label": "Duplicate",
        "aria-disabled": seats.length >= most,
        "data-focus": `copy ${place}`,
      }),
      button("×", remove, {
        class: "icon",
        title: "Remove",
        "data-label": "Remove",
        "data-removes": true,
        "data-focus": `remove ${place}`,
      }),
    );
    return el(
      "li",
      { class: "chair", "data-colour": place % COLOURS },
      head,
      el("div", { class: "cautions" }, ...cautions(model)),
      Object.keys(role.characters).length > 0 &&
        characterControls(seat, role.characters, edited),
      temperatureControl(seat, model?.temperature ?? null, edited),
      seatSettings(seat, model, { key: `seat ${place}`, inHarness }, edited),
      problem && notice(problem, "warn"),
    );
  }

  function drawApart() {
    const role = apartRole(mode, draft);
    const names = [...seats.map((seat) => seat.model), role ? draft.apart.model : ""];
    redraw(apartSlot, role && seats.length > 0 && apartRow(role));
    redraw(
      notes,
      !seats.length && el("p", { class: "hint" }, whyEmpty(mode)),
      memoryWarning(names),
    );
    relabel();
  }

  /** @param {Role} role */
  function apartRow(role) {
    const seat = draft.apart;
    const largest = largestModel(mode, role, seats);
    const name = apartModel(role);
    const suited = installed.models
      .map((m) => m.name)
      .filter((each) => !objection(each, mode, role));
    /** @type {[string, string][]} */
    const choices = [...new Set([...suited, seat.model])]
      .filter(Boolean)
      .map((each) => [each, each]);
    const choose = (/** @type {string} */ model) => {
      seat.model = model;
      drawApart();
      onChange();
    };
    const menu = select([["", `Auto: ${largest}`], ...choices], seat.model, choose, {
      "aria-label": role.label,
      "data-focus": "apart",
    });
    const problem = objection(name, mode, role);
    return el(
      "div",
      { class: "chair apart", "data-colour": seats.length % COLOURS },
      el("div", { class: "line" }, el("span", { class: "seat" }, role.label), menu),
      el("div", { class: "cautions" }, ...cautions(findModel(name))),
      temperatureControl(seat, findModel(name)?.temperature ?? null, editedApart),
      seatSettings(seat, findModel(name), { key: "apart", inHarness }, editedApart),
      problem && notice(problem, "warn"),
    );
  }

  enableReordering(list, (from, to) => {
    const moved = [...seats];
    moved.splice(to, 0, ...moved.splice(from, 1));
    setSeats(moved);
    focusOn(list, `move ${to}`);
    announce(`${labels[to]} is now ${to + 1} of ${moved.length}.`);
  });
  onModels((changed) => changed && draw());
  onVoices(draw);
  reset();

  function update() {
    showSettings();
    if (Boolean(apartRole(mode, draft)) !== apartSlot.hasChildNodes()) drawApart();
  }

  return { element, update, reset };
}

/** @param {Mode} mode */
function whyEmpty(mode) {
  if (!isKnown) return "Looking for models…";
  if (!installed.models.length) return "No model is available yet.";
  const role = roleAt(mode, 1);
  return installed.models.some((model) => !objection(model.name, mode, role))
    ? "The chain is empty. Add a model to begin."
    : `No ${role.needs ?? "chat"} model is installed. Get one with Ollama, and press Refresh.`;
}
