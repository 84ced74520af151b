// A form for a list of settings, as the server describes them.

import { button, el, focusOn, iconButton, redraw, select } from "./dom.js";

/** @import { Setting, Values, When } from "./types.js" */
/** @typedef {(setting: Setting, value: any, set: (value: unknown) => void) => HTMLElement} Control */

/**
 * One of the page's own.
 * @param {string} name
 * @param {string} label
 * @param {Setting["kind"]} kind
 * @param {Partial<Setting>} more
 * @returns {Setting}
 */
export function setting(name, label, kind, more) {
  const plain = { default: null, help: "", choices: {}, least: 0, most: 0, when: {} };
  return { name, label, kind, ...plain, with_chain: false, ...more };
}

/**
 * @param {When} when
 * @param {Values} values
 */
export function applies(when, values) {
  return Object.entries(when).every(([name, allowed]) => allowed.includes(values[name]));
}

/**
 * A value for each setting, and for nothing else.
 * @param {Setting[]} settings
 * @param {Values} [given]
 * @returns {Values}
 */
export function withDefaults(settings, given = {}) {
  const pairs = settings.map(({ name, kind, choices, default: fallback }) => {
    // What an earlier version left in this browser may no longer suit the setting.
    const otherKind = fallback !== null && given[name]?.constructor !== fallback.constructor;
    const stale = otherKind || (kind === "choice" && !(given[name] in choices));
    return [name, structuredClone(stale ? fallback : (given[name] ?? fallback))];
  });
  return Object.fromEntries(pairs);
}

/**
 * @param {Setting[]} settings
 * @param {Values} values changed in place
 * @param {() => void} onChange
 * @returns {{element: HTMLElement, update: () => void}} `update` shows the settings that apply
 */
export function settingsForm(settings, values, onChange) {
  const fields = settings.map((setting) => {
    const control = CONTROLS[setting.kind](setting, values[setting.name], (value) => {
      values[setting.name] = value;
      update();
      onChange();
    });
    return { setting, field: labelled(setting, control) };
  });

  function update() {
    for (const { setting, field } of fields) {
      field.hidden = !applies(setting.when, values);
      // A hidden field must not hold the form back for being invalid.
      for (const input of field.querySelectorAll("input")) input.disabled = field.hidden;
    }
  }

  update();
  return { element: el("div", { class: "settings" }, ...fields.map(({ field }) => field)), update };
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
  if (kind === "number" && help) {
    return el(
      "label",
      attributes,
      name,
      el("div", { class: "line" }, control, el("small", {}, help)),
    );
  }
  return el("label", attributes, name, control);
}

/** @type {Record<Setting["kind"], Control>} */
const CONTROLS = {
  choice: ({ choices }, value, set) => select(Object.entries(choices), value, set),

  number({ least, most, blank, default: fallback }, value, set) {
    const input = el("input", {
      type: "number",
      min: least,
      max: most,
      value,
      placeholder: fallback ?? blank ?? "default",
    });
    input.addEventListener("input", () => set(input.value === "" ? null : input.valueAsNumber));
    return input;
  },

  switch(_, value, set) {
    const input = el("input", { type: "checkbox", checked: Boolean(value) });
    input.addEventListener("change", () => set(input.checked));
    return input;
  },

  text({ help }, value, set) {
    const box = el("textarea", { rows: 1, placeholder: help }, value);
    box.addEventListener("input", () => set(box.value));
    return box;
  },

  lines({ help }, value, set) {
    const box = el(
      "textarea",
      { rows: 2, placeholder: help || "One on each line" },
      value.join("\n"),
    );
    box.addEventListener("input", () => set(box.value.split("\n").filter((line) => line.trim())));
    return box;
  },

  pairs({ label, choices }, value, set) {
    /** @type {[string, string][]} */
    const pairs = value.map((/** @type {string[]} */ pair) => [...pair]);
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
