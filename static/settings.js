// A form for a list of settings, as the server describes them.

import { button, el, focusOn, iconButton, redraw, select } from "./dom.js";
import { installed } from "./models.js";

/** @import { Setting, Values, When } from "./types.js" */
/** @typedef {(setting: Setting, value: any, set: (value: unknown) => void) => HTMLElement} Control */
/**
 * Why a value is refused, or "". The value null asks whether every value is.
 * @typedef {(setting: Setting, value: unknown) => string} Refusal
 */

/**
 * @param {When} when
 * @param {Values} values
 */
export function applies(when, values) {
  return Object.entries(when).every(([name, allowed]) => allowed.includes(values[name]));
}

/**
 * @param {Setting} setting
 * @param {Values} values
 */
export function isInForce({ when, needs }, values) {
  return applies(when, values) && (!needs || Boolean(values[needs]));
}

/**
 * @param {Setting[]} settings
 * @param {Values} values
 * @returns {Values}
 */
export function valuesInForce(settings, values) {
  const inForce = settings.filter((setting) => isInForce(setting, values));
  return Object.fromEntries(inForce.map(({ name }) => [name, values[name]]));
}

/**
 * A value for each setting, and for nothing else.
 * @param {Setting[]} settings
 * @param {Values} [given]
 * @returns {Values}
 */
export function withDefaults(settings, given = {}) {
  const pairs = settings.map(({ name, kind, choices, starts_on, default: fallback }) => {
    // What an earlier version left in this browser may no longer suit the setting.
    let value = given[name] ?? (starts_on || undefined);
    if (kind === "numbers" && typeof value === "string") value = numbersIn(value);
    if (value === "" && fallback === null) value = null;
    const isTyped = fallback !== null && kind !== "share"; // a share is a number or a text
    const otherKind = isTyped && value?.constructor !== fallback.constructor;
    const stale = otherKind || (kind === "choice" && !(value in choices));
    return [name, structuredClone(stale ? fallback : (value ?? fallback))];
  });
  return Object.fromEntries(pairs);
}

/**
 * @param {Setting[]} settings
 * @param {Values} values changed in place
 * @param {() => void} onChange
 * @param {Refusal} [refusal] what it refuses is disabled, with the reason
 * @returns {{element: HTMLElement, controls: Map<string, HTMLElement>, update: () => void}}
 *   `update` shows the settings that apply
 */
export function settingsForm(settings, values, onChange, refusal = () => "") {
  const fields = settings.map((setting) => {
    const control = CONTROLS[setting.kind](setting, values[setting.name] ?? null, (value) => {
      values[setting.name] = value;
      update();
      onChange();
    });
    const field = labelled(setting, control);
    const why = field.appendChild(el("small", { class: "why" }));
    return { setting, control, field, why };
  });

  function update() {
    for (const { setting, control, field, why } of fields) {
      const reason = refusal(setting, null);
      field.hidden = !isInForce(setting, values);
      // A hidden field must not hold the form back for being invalid.
      for (const input of field.querySelectorAll("input, select, textarea")) {
        input.toggleAttribute("disabled", Boolean(field.hidden || reason));
      }
      const choices = control instanceof HTMLSelectElement ? [...control.options] : [];
      const reasons = choices.map((choice) => {
        const against = choice.value && refusal(setting, choice.value);
        choice.disabled = Boolean(against);
        return against;
      });
      why.textContent = reason || [...new Set(reasons)].join(" ").trim();
    }
  }

  update();
  return {
    element: el("div", { class: "settings" }, ...fields.map(({ field }) => field)),
    controls: new Map(fields.map(({ setting, control }) => [setting.name, control])),
    update,
  };
}

/**
 * Put a form in `slot`, which is left empty when there are no settings.
 * @param {HTMLElement} slot
 * @param {Setting[]} settings
 * @param {Values} values changed in place
 * @param {() => void} onChange
 */
export function drawForm(slot, settings, values, onChange) {
  const form = settingsForm(settings, values, onChange);
  redraw(slot, settings.length > 0 && form.element);
  return form;
}

/**
 * @param {Setting} setting
 * @param {HTMLElement} control
 */
function labelled({ kind, label, help }, control) {
  const attributes = { class: `field ${kind}`, title: help || null };
  const name = el("span", {}, label);
  if (kind === "switch") return el("label", attributes, control, name);
  if (kind === "pairs")
    return el("div", { ...attributes, role: "group", "aria-label": label }, name, control);
  control.setAttribute("aria-label", label);
  // A box of text shows its help as a placeholder, which a number has no room for.
  if (["number", "decimal", "share"].includes(kind) && help) {
    return el(
      "label",
      attributes,
      name,
      el("div", { class: "line" }, control, el("small", {}, help)),
    );
  }
  return el("label", attributes, name, control);
}

/**
 * An item that is not a number stays as typed, for the server to refuse by name.
 * @param {string} text
 */
function numbersIn(text) {
  const items = text.split(/[\s,]+/).filter(Boolean);
  return items.map((item) => (Number.isFinite(Number(item)) ? Number(item) : item));
}

/** @type {Control} */
function numberBox({ kind, least, most, blank, default: fallback }, value, set) {
  const input = el("input", {
    type: "number",
    min: least || most ? least : null,
    max: most || null,
    step: kind === "decimal" && "any",
    value,
    placeholder: fallback ?? (blank || "default"),
  });
  input.addEventListener("input", () => set(input.value === "" ? null : input.valueAsNumber));
  return input;
}

/**
 * @param {string} value
 * @param {string} placeholder
 * @param {(text: string) => void} onInput
 */
function lineBox(value, placeholder, onInput) {
  const input = el("input", { value, placeholder });
  input.addEventListener("input", () => onInput(input.value));
  return input;
}

/** @type {Control} */
function menu({ choices, blank, default: fallback }, value, set) {
  const listed = Object.entries(choices);
  if (fallback === null) listed.unshift(["", blank || "default"]);
  // A value that is no longer on offer is still sent, so it must still be seen.
  if (value && !(value in choices)) listed.push([value, value]);
  return select(listed, value ?? "", (chosen) => set(chosen || fallback));
}

/** @type {Record<Setting["kind"], Control>} */
const CONTROLS = {
  choice: menu,
  number: numberBox,
  decimal: numberBox,

  model(setting, value, set) {
    const able = installed.models.filter((model) => model.capabilities.includes("completion"));
    const choices = Object.fromEntries(able.map(({ name }) => [name, name]));
    return menu({ ...setting, choices, blank: setting.blank || "None" }, value, set);
  },

  // It is sent as typed, and the server reads it.
  share: ({ blank, default: fallback }, value, set) =>
    lineBox(value, blank || "None", (text) => set(text.trim() || fallback)),

  names: ({ help }, value, set) =>
    lineBox(value?.join(", "), help, (text) =>
      set(text.split(",").flatMap((name) => name.trim() || [])),
    ),

  numbers: ({ help }, value, set) =>
    lineBox(value?.join(", "), help, (text) => set(numbersIn(text))),

  switch(_, value, set) {
    const input = el("input", { type: "checkbox", checked: Boolean(value) });
    input.addEventListener("change", () => set(input.checked));
    return input;
  },

  text({ help, default: fallback }, value, set) {
    const box = el("textarea", { rows: 1, placeholder: help }, value);
    box.addEventListener("input", () => set(box.value || (fallback === null ? null : "")));
    return box;
  },

  lines({ help }, value, set) {
    const box = el(
      "textarea",
      { rows: 2, placeholder: help || "One on each line" },
      value?.join("\n"),
    );
    box.addEventListener("input", () => set(box.value.split("\n").filter((line) => line.trim())));
    return box;
  },

  pairs({ label, choices }, value, set) {
    /** @type {[string, string][]} */
    const pairs = (value ?? []).map((/** @type {string[]} */ pair) => [...pair]);
    const element = el("div", { class: "pair-list" });

    /**
     * @param {[string, string]} pair
     * @param {number} place
     */
    function row(pair, place) {
      const name = `${label} ${place + 1}`;
      const put = (/** @type {0 | 1} */ half, /** @type {string} */ text) => {
        pair[half] = text;
        set(pairs);
      };
      const text = el("input", {
        value: pair[0],
        placeholder: "Name",
        "aria-label": `${name}: name`,
        "data-focus": place,
      });
      text.addEventListener("input", () => put(0, text.value));
      const kind = select(Object.entries(choices), pair[1], (chosen) => put(1, chosen), {
        "aria-label": `${name}: kind`,
      });
      const remove = iconButton("×", `Remove ${name}`, () => {
        pairs.splice(place, 1);
        changed("add");
      });
      return el("div", { class: "line" }, text, kind, remove);
    }

    function add() {
      pairs.push(["", Object.keys(choices)[0] ?? ""]);
      changed(String(pairs.length - 1));
    }

    /** @param {string} focus */
    function changed(focus) {
      set(pairs);
      draw();
      focusOn(element, focus);
    }

    function draw() {
      redraw(
        element,
        ...pairs.map(row),
        button("+ Add", add, { "aria-label": `Add to ${label}`, "data-focus": "add" }),
      );
    }

    draw();
    return element;
  },
};
