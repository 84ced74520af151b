// A seat's own settings, which fold out of its row.

import { button, el, notice, redraw } from "./dom.js";
import { declared, onPage, summaryOf } from "./options.js";
import { settingsForm } from "./settings.js";

/** @import { Model, Seat, Setting, Values } from "./types.js" */

/** @type {WeakSet<Seat>} those whose fold is open, which outlasts a redrawing of the row */
const unfolded = new WeakSet();

/**
 * A value that will be refused is kept and warned of, until the user clears it.
 * @param {Seat} seat changed in place; it has `options` only while any is set
 * @param {Model | undefined} model
 * @param {{key: string, inHarness: boolean}} row `key` tells its controls from other rows'
 * @param {() => void} onChange
 */
export function seatSettings(seat, model, { key, inHarness }, onChange) {
  const settings = onPage(declared.seat).map((setting) => withChoices(setting, model));
  /** @type {Values} */
  const values = { ...seat.options };
  const inForce = el("span", { class: "muted" });
  const summary = el(
    "summary",
    { "data-focus": `${key} settings` },
    el("span", {}, "Settings"),
    inForce,
  );
  const fields = el("div", { role: "group", "data-label": "Settings of" });
  const fold = el("details", { class: "fold aside", open: unfolded.has(seat) }, summary, fields);
  const warnings = el("div", { class: "stack", "aria-live": "polite" });

  /**
   * @param {Setting} setting
   * @param {unknown} value
   */
  const reasonAgainst = (setting, value) => refusal(setting, value, values, model, inHarness);

  function drawFields() {
    const form = settingsForm(settings, values, save, reasonAgainst);
    for (const [name, control] of form.controls) control.dataset.focus = `${key} ${name}`;
    redraw(fields, form.element);
    return form.controls;
  }

  function save() {
    const set = Object.entries(values).filter(([, value]) => String(value ?? "").trim());
    if (set.length) seat.options = Object.fromEntries(set);
    else delete seat.options;
    show();
    onChange();
  }

  function show() {
    inForce.textContent = summaryOf(settings, seat.options ?? {});
    redraw(warnings, ...Object.keys(values).map(warning));
  }

  /** @param {string} name */
  function warning(name) {
    const [setting, control] = [settings.find((each) => each.name === name), controls.get(name)];
    const isSet = name in (seat.options ?? {});
    const reason =
      (isSet && setting && reasonAgainst(setting, values[name])) ||
      (isSet && !declared.seat.some((each) => each.name === name) && "There is no such setting.") ||
      (control instanceof HTMLInputElement && control.validationMessage);
    if (!reason) return null;
    const label = setting?.label ?? name;
    const clear = () => {
      delete values[name];
      controls = drawFields();
      save();
      summary.focus();
    };
    const element = notice(`${label}: ${reason} `, "warn");
    element.append(button("Clear", clear, { class: "quiet", "aria-label": `Clear ${label}` }));
    return element;
  }

  let controls = drawFields();
  fold.addEventListener("toggle", () => (fold.open ? unfolded.add(seat) : unfolded.delete(seat)));
  show();
  return el("div", { class: "seat-settings stack" }, fold, warnings);
}

/**
 * Thinking's choices are the model's. On and off are always listed, to show why one is refused.
 * @param {Setting} setting
 * @param {Model | undefined} model
 * @returns {Setting}
 */
function withChoices(setting, model) {
  if (setting.name !== "think") return setting;
  const choices = ["on", "off", ...(model?.think_choices ?? [])].map((each) => [each, each]);
  return { ...setting, choices: Object.fromEntries(choices), blank: "as the run" };
}

/**
 * Why the server would refuse this value, as a sentence, or "". See `check_takes` in
 * engine/seats.py.
 * @param {Setting} setting
 * @param {any} value null asks whether every value is refused
 * @param {Values} values the seat's others
 * @param {Model | undefined} model
 * @param {boolean} inHarness
 */
function refusal({ name }, value, values, model, inHarness) {
  const reason = model?.refused[name];
  if (reason) return reason.charAt(0).toUpperCase() + reason.slice(1);
  if (name === "format" && value === "schema" && !inHarness) return "A schema needs the Harness.";
  if (name === "think_tokens" && values.think === "off") return "Thinking is off.";
  if (!model) return "";
  if (name === "num_ctx" && model.max_context && value > model.max_context) {
    return `Its context is at most ${model.max_context} tokens.`;
  }
  if (name !== "think" || model.think_choices.includes(value)) return "";
  if (!model.think_choices.includes("on")) return "It cannot think.";
  if (value === null) return "";
  return value === "off" ? "It always thinks." : `It takes ${model.think_choices.join(", ")}.`;
}
