// "Add to suite": a run's prompt and its right answer become a case in the user's own suite.

import { post } from "./api.js";
import { dialogForm, openDialog } from "./dialog.js";
import { button, el, field, notice, redraw } from "./dom.js";
import { address } from "./router.js";

/** @typedef {{id?: string, prompt: string, rule: string, expected?: string}} TypedCase */
/** @typedef {{suite: string, case: {id: string}, check: string, warnings: string[]}} SavedCase */

export const OWN_CASES = "/api/suites/mine/cases";

/** @param {{prompt: string, rule: string, images: unknown[]}} run */
export function openAddCase(run) {
  const content = el("div", { class: "stack" });
  const wordsOnly = "The case keeps the words only, without the photos.";

  /**
   * @param {SavedCase} saved
   * @param {TypedCase} typed
   */
  function showSaved(saved, typed) {
    const link = el(
      "a",
      { class: "button", href: address("harness", "suite", saved.suite) },
      "Open your suite in the Harness",
    );
    const edit = button("Edit", () => showForm({ ...typed, id: saved.case.id }));
    const said = el("p", {}, "Answers will be checked by ", el("code", {}, saved.check));
    redraw(
      content,
      el(
        "div",
        { class: "stack", role: "status" },
        notice(`${typed.id ? "Saved" : "Added"} as ${saved.case.id}.`, "good"),
        said,
        ...saved.warnings.map((text) => notice(text, "warn")),
      ),
      el("div", { class: "actions" }, edit, link),
    );
    link.focus();
  }

  /** @param {TypedCase} typed */
  function showForm(typed) {
    redraw(content, run.images.length > 0 && notice(wordsOnly, "warn"), caseForm(typed, showSaved));
    content.querySelector("input")?.focus();
  }

  showForm({ prompt: run.prompt, rule: run.rule });
  openDialog("Add to suite", "narrow", content);
}

/**
 * Edits the case if it has an id, and otherwise adds it.
 * @param {TypedCase} before
 * @param {(saved: SavedCase, typed: TypedCase) => unknown} onSaved
 */
export function caseForm(before, onSaved) {
  const prompt = el("textarea", { rows: 3, required: true }, before.prompt);
  const rule = el("textarea", { rows: 1 }, before.rule);
  const expected = el("input", {
    value: before.expected,
    required: true,
    autofocus: true,
    placeholder: "A number, a letter or a few words",
  });
  const untouched = expected.value;

  async function save() {
    const typed = { prompt: prompt.value, expected: expected.value, rule: rule.value };
    const path = before.id ? `${OWN_CASES}/${encodeURIComponent(before.id)}` : OWN_CASES;
    const keepsChecks = before.id && typed.expected === untouched;
    const saved = await post(path, keepsChecks ? { ...typed, expected: null } : typed);
    await onSaved(saved, { ...before, ...typed });
  }

  return dialogForm(
    before.id ? "Save" : "Add",
    save,
    field("Prompt", prompt),
    (before.id || before.rule) && field("System prompt", rule),
    field("Right answer", expected),
  );
}
