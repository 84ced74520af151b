// Named prompts that every model is run with. They are remembered for each suite.

import { button, el, focusOn, iconButton, redraw } from "./dom.js";
import { recall, remember } from "./storage.js";

/** @typedef {{name: string, text: string}} Variant */

const HINT =
  "Each model is run with each prompt. A text with {prompt} or a column's name in braces is a " +
  "template, any other is a system prompt, and an empty one is the suite as it is.";

export function createVariants() {
  const [list, count] = [el("div", { class: "variant-list" }), el("span", { class: "muted" })];
  const element = el(
    "details",
    { class: "fold aside variants" },
    el("summary", {}, el("span", {}, "Compare prompts"), count),
    el("div", {}, el("p", { class: "hint" }, HINT), list, button("Add a prompt", add)),
  );
  let key = "";
  /** @type {Variant[]} */
  let variants = [];

  function add() {
    // One prompt alone would have nothing to be compared with.
    if (!variants.length) variants.push({ name: "as is", text: "" });
    let number = variants.length + 1;
    while (variants.some(({ name }) => name === `prompt ${number}`)) number += 1;
    variants.push({ name: `prompt ${number}`, text: "" });
    draw();
    focusOn(list, `text ${variants.length - 1}`);
  }

  function save() {
    remember(key, { variants });
    count.textContent = variants.map(({ name }) => name).join(", ");
  }

  /**
   * @param {Variant} variant
   * @param {number} place
   */
  function row(variant, place) {
    const label = `prompt ${place + 1}`;
    const name = el("input", { "aria-label": `Name of ${label}`, required: true, maxlength: 40 });
    const text = el("textarea", { "aria-label": `Text of ${label}`, "data-focus": `text ${place}`, rows: 2 });
    [name.value, text.value] = [variant.name, variant.text];
    const remove = iconButton("×", `Remove ${label}`, () => {
      variants = variants.filter((each) => each !== variant);
      draw();
    });
    const oninput = () => {
      Object.assign(variant, { name: name.value, text: text.value });
      save();
    };
    return el("div", { class: "variant", oninput }, name, text, remove);
  }

  function draw() {
    redraw(list, ...variants.map(row));
    save();
  }

  element.addEventListener("invalid", () => (element.open = true), true);
  return {
    element,
    /**
     * @param {string} suiteId
     * @param {boolean} isOffered only models that answer alone take variants
     */
    follow(suiteId, isOffered) {
      element.hidden = !isOffered;
      if (key === `variants/${suiteId}`) return;
      key = `variants/${suiteId}`;
      variants = recall(key, { variants: /** @type {Variant[]} */ ([]) }).variants;
      draw();
    },
    requestBody: () => (element.hidden || !variants.length ? {} : { variant: variants }),
  };
}
