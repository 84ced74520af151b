// Chains saved under a name in this browser. A lineup loads in any mode, but its settings
// load only in the mode that it was saved in.

import { announce, button, el, iconButton, notice, redraw } from "./dom.js";
import { castCharacters, seatsOf } from "./drafts.js";
import { labelsOf } from "./seat-labels.js";
import { withDefaults } from "./settings.js";
import { recall, remember } from "./storage.js";
import { offerUndo } from "./toasts.js";
import { counted } from "./wording.js";

/** @import { Draft, Mode, Seat, Values } from "./types.js" */
/** @typedef {{name: string, mode: string, chain: Seat[], apart: Seat, settings: Values, options: Values}} Lineup */

const saved = () => recall("lineups", /** @type {Lineup[]} */ ([]));
/** @type {(() => void)[]} one for each tab's list */
const lists = [];

addEventListener("storage", () => lists.forEach((draw) => draw()));

/**
 * @param {Mode} mode
 * @param {Draft} draft changed in place
 * @param {() => void} onLoad
 */
export function createLineups(mode, draft, onLoad) {
  const list = el("ul", { "aria-label": "Saved lineups" });
  const problem = el("div");
  const name = el("input", {
    placeholder: "Lineup name",
    "aria-label": "Lineup name",
    required: true,
    pattern: ".*\\S.*",
    maxlength: 60,
  });
  const form = el("form", { class: "line", onsubmit: save }, name, el("button", {}, "Save lineup"));

  /** @param {Event} event */
  function save(event) {
    event.preventDefault();
    const { apart, settings, options } = draft;
    const chain = castCharacters(mode, seatsOf(mode, draft));
    const lineup = { name: name.value.trim(), mode: mode.name, chain, apart, settings, options };
    if (!chain.length) redraw(problem, notice("The chain is empty. Add a model first.", "bad"));
    else if (put(lineup, saved().length)) {
      announce(`Saved ${lineup.name}.`);
      form.reset();
    }
  }

  /**
   * @param {Lineup} lineup takes the place of one with its name, which Undo brings back
   * @param {number} place where it goes otherwise
   * @param {boolean} [isUndo]
   */
  function put(lineup, place, isUndo = false) {
    const lineups = saved();
    const taken = lineups.findIndex((other) => other.name === lineup.name);
    const [old] = taken < 0 ? lineups.splice(place, 0, lineup) : lineups.splice(taken, 1, lineup);
    const kept = store(lineups);
    if (kept && old) {
      const text = isUndo ? "Put back the earlier lineup" : "Replaced the lineup";
      offerUndo(`${text} ${old.name}.`, () => put(old, taken, !isUndo));
    }
    return kept;
  }

  /** @param {Lineup} lineup */
  function remove(lineup) {
    const place = saved().findIndex((other) => other.name === lineup.name);
    if (store(saved().filter((_, each) => each !== place))) {
      offerUndo(`Deleted the lineup ${lineup.name}.`, () => put(lineup, place, true));
    }
    name.focus();
  }

  /** @param {Lineup[]} lineups */
  function store(lineups) {
    const kept = remember("lineups", lineups);
    redraw(
      problem,
      !kept && notice("This browser would not keep it. Allow site data for this page.", "bad"),
    );
    for (const draw of lists) draw();
    return kept;
  }

  /** @param {Lineup} lineup */
  function load(lineup) {
    const { chain, apart, settings, options } = structuredClone(lineup);
    draft.chain = chain;
    if (lineup.mode === mode.name) {
      Object.assign(draft, { apart, options, settings: withDefaults(mode.settings, settings) });
    }
    onLoad();
    announce(`Loaded ${lineup.name}.`);
  }

  /** @param {Lineup} lineup */
  function row(lineup) {
    const title = labelsOf(lineup.chain).join(", ");
    return el(
      "li",
      { class: "line" },
      button(lineup.name, () => load(lineup), {
        class: "quiet name",
        title,
        "aria-label": `Load ${lineup.name}`,
      }),
      el("small", {}, counted(lineup.chain.length, "seat")),
      iconButton("×", `Delete ${lineup.name}`, () => remove(lineup)),
    );
  }

  const draw = () => redraw(list, ...saved().map(row));
  lists.push(draw);
  draw();
  return el("div", { class: "lineups stack" }, list, form, problem);
}
