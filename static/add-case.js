// "Add to suite": a run's prompt and its right answer become a case in the user's own suite.

import { post } from "./api.js";
import { dialogForm, openDialog } from "./dialog.js";
import { el, field, notice } from "./dom.js";
import { address } from "./router.js";

/** @param {{prompt: string, rule: string, images: unknown[]}} run */
export function openAddCase(run) {
  const prompt = el("textarea", { rows: 3, required: true }, run.prompt);
  const rule = el("textarea", { rows: 1 }, run.rule);
  const expected = el("input", {
    required: true,
    autofocus: true,
    placeholder: "A number, a letter or a few words",
  });
  const form = dialogForm(
    "Add",
    add,
    field("Prompt", prompt),
    run.rule && field("Rule", rule),
    field("Right answer", expected),
    run.images.length > 0 && notice("The case keeps the words only, without the photos.", "warn"),
  );

  async function add() {
    const typed = { prompt: prompt.value, expected: expected.value, rule: rule.value };
    const added = await post("/api/suites/mine/cases", typed);
    const link = el(
      "a",
      { class: "button", href: address("harness", "suite", added.suite) },
      "Open your suite in the Harness",
    );
    const said = el("p", {}, "Answers will be checked by ", el("code", {}, added.check));
    const saved = notice(`Added as ${added.case.id}.`, "good");
    form.replaceWith(el("div", { class: "stack", role: "status" }, saved, said, link));
    link.focus();
  }

  openDialog("Add to suite", "narrow", form);
}
