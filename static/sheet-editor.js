// How one of the user's suites is read, and its first prompts. Each change is saved as it is made.

import { messageOf, post } from "./api.js";
import { button, el, field, notice, redraw, select } from "./dom.js";
import { counted } from "./wording.js";

/** @import { Choices, Prompt, Suite } from "./types.js" */

const NO_ANSWERS = "none";
const TYPING_PAUSE = 250; // milliseconds
/** @type {Choices} */
const WORKED_OUT = { template: null, expected: [], sheet: null };
/** @type {Record<string, string>} the other uses are shown by their own names */
const USES = {
  prompt: "in the prompt",
  expected: "right answer",
  unused: "not used",
  images: "photo",
  attach: "attachment",
  rule: "system prompt",
  id: "case's name",
};

/** @param {(suite: Suite) => void} onSaved given the suite as it is now read */
export function createSheetEditor(onSaved) {
  const template = el("textarea", { rows: 3, spellcheck: "false", oninput: type });
  const [above, problem] = [el("div", { class: "stack" }), el("div", { class: "stack" })];
  const prompts = el("div", { class: "scroll prompts", tabindex: 0 });
  const hint = el("p", { class: "hint" }, "{column} stands for a row's cell. Changes are remembered.");
  const reset = button("Reset", () => choose({ ...WORKED_OUT, sheet: choices.sheet }), {
    title: "Work the template and the expected columns out from the sheet again",
  });
  const controls = el(
    "div",
    { class: "stack" },
    above,
    field("Template", template),
    el("div", { class: "line" }, hint, reset),
  );
  const heading = el("h3", {}, "The first prompts, as a model alone gets them");
  const shown = el("div", { class: "stack" }, heading, problem, prompts);
  const element = el(
    "details",
    { class: "fold aside sheet-editor", hidden: true },
    el("summary", {}, "Columns and prompts"),
    el("div", { class: "halves" }, controls, shown),
  );
  /** @type {Suite} */
  let suite = { id: "", name: "" };
  let choices = WORKED_OUT;
  let rule = "";
  /** @type {Map<string, Choices>} by suite, until the server has them */
  const unsaved = new Map();
  let saving = Promise.resolve();
  let timer = 0;

  /** @param {Suite} next */
  function show(next) {
    const isAnother = next.id !== suite.id;
    suite = next;
    choices = unsaved.get(suite.id) ?? suite.choices ?? WORKED_OUT;
    const isChosen = Boolean(choices.template) || choices.expected.length > 0;
    controls.hidden = !(suite.columns?.length || suite.sheets?.length || isChosen || choices.sheet);
    element.hidden = controls.hidden && !suite.prompts;
    element.open ||= Boolean(suite.error);
    reset.setAttribute("aria-disabled", String(!isChosen));
    if (isAnother || document.activeElement !== template) {
      template.value = choices.template ?? suite.template ?? "";
    }
    template.placeholder = suite.template ?? `Summarise: {${suite.columns?.[0]?.name ?? "column"}}`;
    redraw(above, sheetMenu(), ...columns());
    redraw(problem, showsError() && notice(suite.error ?? "", "bad"));
    drawPrompts();
  }

  function showsError() {
    return Boolean(suite.error) && !suite.prompts && !element.hidden;
  }

  function sheetMenu() {
    const names = [...new Set([...(suite.sheets ?? []), choices.sheet ?? ""])].filter(Boolean);
    const menu = select(
      names.map((name) => [name, name]),
      choices.sheet ?? suite.sheet ?? "",
      (sheet) => choose({ sheet, expected: [] }),
      { "aria-label": "Sheet", "data-focus": "sheet" },
    );
    return names.length > 1 && field("Sheet", menu);
  }

  function ticked() {
    const names = choices.expected.length ? choices.expected : (suite.expected ?? []);
    return names.filter((name) => suite.columns?.some((column) => column.name === name));
  }

  function columns() {
    if (!suite.columns?.length) return [];
    const rows = suite.columns.map(({ name, first, use }) => {
      const box = el("input", {
        type: "checkbox",
        checked: ticked().includes(name),
        "aria-label": `Expected: ${name}`,
        "data-focus": `expected ${name}`,
        onchange: () => {
          const names = (suite.columns ?? [])
            .map((column) => column.name)
            .filter((each) => (each === name ? box.checked : ticked().includes(each)));
          choose({ expected: names.length ? names : [NO_ANSWERS] });
        },
      });
      return el(
        "tr",
        {},
        el("th", { scope: "row" }, el("code", {}, name), el("small", { title: first }, first)),
        el("td", { class: use === "unused" && "muted" }, use && (USES[use] ?? use)),
        el("td", { class: "center" }, box),
      );
    });
    const head = ["Column", "Use", "Expected"].map((text) => el("th", { scope: "col" }, text));
    const table = el("table", {}, el("thead", {}, el("tr", {}, ...head)), el("tbody", {}, ...rows));
    const isUngraded = Boolean(suite.prompts?.every(({ check }) => !check));
    /** @type {HTMLInputElement} */
    const nothing = el("input", {
      type: "checkbox",
      checked: isUngraded || (choices.expected[0] === NO_ANSWERS && !ticked().length),
      disabled: isUngraded && !choices.expected.length,
      "data-focus": "nothing",
      onchange: () => choose({ expected: nothing.checked ? [NO_ANSWERS] : [] }),
    });
    const labels = suite.labels ?? [];
    return [
      el("div", { class: "scroll columns" }, table),
      labels.length > 0 &&
        el("p", { class: "hint" }, `Each answer must pick one label: ${labels.join(", ")}.`),
      el("label", { class: "field switch" }, nothing, el("span", {}, "Grade nothing")),
    ];
  }

  function drawPrompts() {
    redraw(prompts, ...(suite.prompts ?? []).map((prompt) => inFull(prompt, rule)));
  }

  /** The expected columns stay as shown, although a template may change how they are guessed. */
  function type() {
    const typed = template.value.trim() ? template.value : null;
    const expected = choices.expected.length ? choices.expected : ticked();
    choose({ template: typed, expected }, TYPING_PAUSE);
  }

  /** @param {Partial<Choices>} changes */
  function choose(changes, delay = 0) {
    choices = { ...choices, ...changes };
    unsaved.set(suite.id, choices);
    clearTimeout(timer);
    timer = setTimeout(() => {
      saved().catch((error) => redraw(problem, notice(messageOf(error), "bad")));
    }, delay);
  }

  /** One request at a time, so that the last change is the one that is kept. */
  function saved() {
    const next = saving.then(async () => {
      for (const [id, sent] of unsaved) {
        const read = await post(`/api/suites/${encodeURIComponent(id)}/choices`, sent);
        if (unsaved.get(id) === sent) unsaved.delete(id);
        onSaved(read);
      }
    });
    saving = next.catch(() => {});
    return next;
  }

  /** @param {string} text the form's own, which follows each case's system prompt */
  function showRule(text) {
    if (text === rule) return;
    rule = text;
    drawPrompts();
  }

  return { element, show, showsError, showRule, saved };
}

/**
 * @param {Prompt} prompt
 * @param {string} rule
 */
function inFull({ system, prompt, not_shown, photos, check }, rule) {
  const lines = {
    System: [system, rule].filter(Boolean).join("\n\n"),
    Photo: photos.join(", "),
    Prompt: not_shown ? `${prompt}… (and ${counted(not_shown, "more character")})` : prompt,
    Expected: check || "Nothing. The answer is not graded.",
  };
  const filled = Object.entries(lines).filter(([, text]) => text.trim());
  const pairs = filled.map(([name, text]) => [
    el("dt", {}, name),
    el("dd", { class: "verbatim", "data-part": name }, text),
  ]);
  return el("dl", {}, ...pairs.flat());
}
