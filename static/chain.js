// The chain panel, "Loaded Models": who takes part, in which order and at which temperature.

import { openCatalog } from "./catalog.js";
import { announce, button, el, focusOn, iconButton, notice, redraw, select } from "./dom.js";
import {
  apartRole,
  castCharacters,
  largestModel,
  mostSeats,
  newSeat,
  roleAt,
  seatsOf,
} from "./drafts.js";
import { createLineups } from "./lineups.js";
import { memoryWarning } from "./memory-panel.js";
import {
  cautions,
  findModel,
  installed,
  isKnown,
  objection,
  onModels,
  sizeText,
} from "./models.js";
import { enableReordering } from "./reorder.js";
import { characterControls, temperatureControl } from "./seat-controls.js";
import { settingsForm } from "./settings.js";
import { onVoices } from "./speech.js";

/** @import { Draft, Mode, Role, Seat } from "./types.js" */

const COLOURS = 8;

/**
 * @param {Mode} mode
 * @param {Draft} draft changed in place
 * @param {() => void} onChange
 * @param {() => void} onLineup called when a lineup was loaded, which may replace the settings
 * @returns {{element: HTMLElement, update: () => void, reset: () => void}} `update` follows a
 *   change of settings made elsewhere, and `reset` a change to the whole draft
 */
export function createChainPanel(mode, draft, onChange, onLineup) {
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
  let showSettings = () => {};

  /** The first edit makes the mode's default chain the user's own. */
  function edited() {
    if (seats.length) draft.chain = seats;
    onChange();
  }

  /** @param {Seat[]} changed */
  function setSeats(changed) {
    draft.chain = changed;
    draw();
    onChange();
  }

  function reset() {
    const form = settingsForm(
      mode.settings.filter((s) => s.with_chain),
      draft.settings,
      onChange,
    );
    showSettings = form.update;
    redraw(settingsSlot, form.element.childElementCount > 0 && form.element);
    draw();
  }

  function draw() {
    seats = castCharacters(mode, seatsOf(mode, draft));
    redraw(list, ...labelsOf(seats).map(([seat, label], place) => row(seat, label, place)));
    drawApart();
  }

  /**
   * @param {Seat} seat
   * @param {string} label
   * @param {number} place
   */
  function row(seat, label, place) {
    const [role, most, model] = [roleAt(mode, place), mostSeats(mode), findModel(seat.model)];
    const surplus =
      place >= most &&
      `${mode.title} takes ${most === 1 ? "one model" : `${most} models`}. Remove this one.`;
    const problem = surplus || objection(seat.model, mode, role);
    const duplicate = () =>
      setSeats([
        ...seats.slice(0, place + 1),
        { model: seat.model, temperature: seat.temperature },
        ...seats.slice(place + 1),
      ]);
    const remove = () => {
      setSeats(seats.filter((other) => other !== seat));
      if (seats.length) focusOn(list, `remove ${Math.min(place, seats.length - 1)}`);
      else add.focus();
      announce(`Removed ${label}.`);
    };
    const head = el(
      "div",
      { class: "line" },
      el(
        "button",
        {
          type: "button",
          class: "icon handle",
          "aria-label": `Move ${label}`,
          title: "Drag, or press the up and down arrows",
          "data-focus": `move ${place}`,
        },
        "⠿",
      ),
      el("span", { class: "name" }, el("span", { class: "seat" }, label)),
      roleAt(mode, 0) !== roleAt(mode, 1)
        ? el("span", { class: "badge" }, role.label)
        : el("small", {}, sizeText(model?.size ?? null)),
      iconButton("", `Duplicate ${label}`, duplicate, {
        class: "icon duplicate",
        "aria-disabled": seats.length >= most,
        "data-focus": `copy ${place}`,
      }),
      iconButton("×", `Remove ${label}`, remove, { "data-focus": `remove ${place}` }),
    );
    return el(
      "li",
      { class: "chair", "data-colour": place % COLOURS },
      head,
      el("div", { class: "cautions" }, ...cautions(model)),
      Object.keys(role.characters).length > 0 &&
        characterControls(seat, label, role.characters, edited),
      temperatureControl(seat, label, model?.temperature ?? null, edited),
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
  }

  /** @param {Role} role */
  function apartRow(role) {
    const seat = draft.apart;
    const largest = largestModel(mode, role, seats);
    const name = seat.model || largest;
    const suited = installed.models
      .map((m) => m.name)
      .filter((each) => !objection(each, mode, role));
    /** @type {[string, string][]} */
    const choices = [...new Set([...suited, seat.model])]
      .filter(Boolean)
      .map((each) => [each, each]);
    const choose = (/** @type {string} */ model) => {
      draft.apart = { ...newSeat(model), temperature: seat.temperature };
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
      temperatureControl(seat, role.label, findModel(name)?.temperature ?? null, onChange),
      problem && notice(problem, "warn"),
    );
  }

  enableReordering(list, (from, to) => {
    const moved = [...seats];
    moved.splice(to, 0, ...moved.splice(from, 1));
    setSeats(moved);
    focusOn(list, `move ${to}`);
    announce(`${moved[to]?.model} is now ${to + 1} of ${moved.length}.`);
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
    : `No ${role.needs ?? "chat"} model is installed. Get one with “ollama pull” and press ` +
        "Refresh, or start the server with --pull MODEL.";
}

/**
 * Copies are numbered as the server will number them.
 * @param {Seat[]} seats
 * @returns {[Seat, string][]}
 */
function labelsOf(seats) {
  return seats.map((seat, place) => {
    const copy = seats.slice(0, place + 1).filter((other) => other.model === seat.model).length;
    return [seat, copy > 1 ? `${seat.model} #${copy}` : seat.model];
  });
}
