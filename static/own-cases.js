// The cases that "Add to suite" made, to edit or remove.

import { caseForm, OWN_CASES } from "./add-case.js";
import { get, messageOf, post } from "./api.js";
import { openDialog } from "./dialog.js";
import { button, el, notice, redraw, withAction } from "./dom.js";
import { excerpt } from "./wording.js";

/** @import { Child } from "./dom.js" */
/** @typedef {import("./add-case.js").TypedCase & {id: string, check: string}} OwnCase */

/** @param {() => unknown} onChange */
export function openOwnCases(onChange) {
  const content = el("div", { class: "stack own-cases", tabindex: -1 });
  let busy = false;

  /** @param {Child[]} news */
  async function list(...news) {
    const { cases } = await get(OWN_CASES);
    const none = !cases.length && el("p", { class: "hint" }, "There are no cases.");
    redraw(content, ...news, none, ...cases.map(row));
    content.focus();
  }

  /** @param {Child[]} news */
  function changed(...news) {
    onChange();
    return list(...news);
  }

  /** @param {() => Promise<unknown>} action */
  async function attempt(action) {
    if (busy) return;
    busy = true;
    await action().catch((error) => content.prepend(notice(messageOf(error), "bad")));
    busy = false;
  }

  /** @param {OwnCase} each */
  function row(each) {
    const remove = button("Remove", () => attempt(() => removeCase(each.id)), {
      "aria-label": `Remove ${each.id}`,
      "data-removes": true,
    });
    return el(
      "div",
      { class: "with-action" },
      el("span", {}, excerpt(each.prompt, 200), el("code", {}, each.check)),
      button("Edit", () => edit(each), { "aria-label": `Edit ${each.id}` }),
      remove,
    );
  }

  /** @param {OwnCase} each */
  function edit(each) {
    const form = caseForm(each, ({ warnings }) =>
      changed(notice(`Saved ${each.id}.`, "good"), ...warnings.map((text) => notice(text, "warn"))),
    );
    redraw(content, form, button("Cancel", () => attempt(list)));
    form.querySelector("input")?.focus();
  }

  /** @param {string} id */
  async function removeCase(id) {
    const older = await post(`${OWN_CASES}/${encodeURIComponent(id)}/remove`);
    const undo = () => post("/api/suites/restore", older).then(() => changed());
    await changed(withAction(`Removed ${id}.`, "good", button("Undo", () => attempt(undo))));
  }

  openDialog("Your cases", "narrow", content);
  attempt(list);
}
