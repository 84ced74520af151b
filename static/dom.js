// Building the page's own controls. Text only ever becomes text nodes.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * A function is a listener (`onclick`). False and null leave an attribute out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, name.startsWith("aria-") ? "true" : "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

/**
 * Disable one with `aria-disabled`, which lets it keep the keyboard's focus.
 * @param {string} text
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function button(text, action, attributes = {}) {
  const element = el("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", () => {
    if (element.getAttribute("aria-disabled") !== "true") action();
  });
  return element;
}

/**
 * A button that shows a symbol and is named by `label`.
 * @param {string} symbol
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function iconButton(symbol, label, action, attributes = {}) {
  return button(symbol, action, {
    class: "icon",
    "aria-label": label,
    title: label,
    "data-removes": symbol === "×",
    ...attributes,
  });
}

/**
 * A click on a button with `data-removes` moves something else under the pointer, so the second
 * click of a double click is swallowed.
 */
export function guardRemovals() {
  let removed = false;
  const guard = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2 || !removed) {
      removed = Boolean(within(event, "[data-removes]"));
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", guard, true);
}

/**
 * @param {[string, string][]} choices each a value and its label
 * @param {string} chosen
 * @param {(value: string) => unknown} onChoose
 * @param {Attributes} [attributes]
 */
export function select(choices, chosen, onChoose, attributes = {}) {
  const options = choices.map(([value, text]) =>
    el("option", { value, selected: value === chosen }, text),
  );
  const element = el("select", attributes, ...options);
  element.addEventListener("change", () => onChoose(element.value));
  return element;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return el("label", { class: "field" }, el("span", {}, label), control);
}

/**
 * @param {string} text
 * @param {"muted" | "good" | "warn" | "bad"} [tone]
 */
export function notice(text, tone = "muted") {
  return el("p", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, text);
}

/**
 * A notice with a button in it.
 * @param {string} text
 * @param {"good" | "warn"} tone
 * @param {HTMLElement} action
 */
export function withAction(text, tone, action) {
  return el("p", { class: `notice with-action ${tone}` }, el("span", {}, text), action);
}

/**
 * Replace an element's children. The focus returns to the control with the same `data-focus`.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function redraw(parent, ...children) {
  const active = document.activeElement;
  const key = parent.contains(active) && active?.getAttribute("data-focus");
  parent.replaceChildren(...present(children));
  if (key) focusOn(parent, key, { preventScroll: true });
}

/**
 * @param {Element} parent
 * @param {string} key a `data-focus`
 * @param {FocusOptions} [options]
 */
export function focusOn(parent, key, options) {
  all(parent, `[data-focus="${CSS.escape(key)}"]`)[0]?.focus(options);
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * The element that an event happened in.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function within(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @param {string} id one that index.html has */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} text for screen readers */
export function announce(text) {
  byId("announcer").textContent = text;
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}
