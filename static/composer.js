// One mode's form: photos, prompt, settings, and the button that is Run or Stop.

import { messageOf, post } from "./api.js";
import { el, notice, redraw, select } from "./dom.js";
import { mostSeats, setupOf } from "./drafts.js";
import { onModels, onRecovery } from "./models.js";
import { declared, placed, summaryOf } from "./options.js";
import { createPhotoPicker } from "./photos.js";
import { drawForm, valuesInForce, withDefaults } from "./settings.js";
import { offerUndo } from "./toasts.js";
import { excerpt } from "./wording.js";

/** @import { Draft, Mode } from "./types.js" */

/**
 * @param {Mode} mode
 * @param {Draft} draft changed in place
 * @param {{change: () => void, filled: () => void, started: (id: string) => void, stop: () => void}} on
 */
export function createComposer(mode, draft, on) {
  const photos = mode.photos ? createPhotoPicker(mode.photos) : null;
  const { usual, folded } = placed(declared.run, mostSeats(mode) > 1);
  const offered = [...usual, ...folded];

  const prompt = el("textarea", {
    class: "prompt-box",
    rows: 3,
    "aria-label": mode.prompt_label,
    placeholder: mode.prompt_label,
  });
  const settingsSlot = el("div");
  const inForce = el("span", { class: "muted" });
  const [usualSlot, foldedSlot] = [el("div"), el("div")];
  const problem = el("div");
  const submit = el("button", { class: "primary", title: "Ctrl or ⌘ + Enter" }, "Run");
  const options = el(
    "details",
    { class: "fold aside" },
    el("summary", {}, el("span", {}, "System prompt and limits"), inForce),
    foldedSlot,
  );
  const presets = select(
    [
      ["", "Start from…"],
      ...mode.presets.map(({ name }) => /** @type {[string, string]} */ ([name, name])),
    ],
    "",
    usePreset,
    { "aria-label": "Start from a preset" },
  );
  const element = el(
    "form",
    { class: "panel composer", "aria-label": `New ${mode.title} run` },
    el("header", {}, el("p", { class: "hint" }, mode.about), mode.presets.length > 0 && presets),
    photos?.element,
    prompt,
    settingsSlot,
    usualSlot,
    el("footer", {}, options, submit),
    problem,
  );
  /** @type {ReturnType<typeof drawForm>[]} */
  let forms = [];
  /** @type {Set<string>} prompts saved in a run or a preset, so replacing one needs no Undo */
  const keptElsewhere = new Set(["", ...mode.presets.map((each) => each.prompt.trim())]);
  let live = false;
  let starting = false;
  let beganAsStop = false;

  function reset() {
    draft.options = withDefaults(offered, draft.options);
    prompt.value = draft.prompt;
    const own = mode.settings.filter((s) => !s.with_chain);
    forms = [
      drawForm(settingsSlot, own, draft.settings, on.change),
      drawForm(usualSlot, usual, draft.options, on.change),
      drawForm(foldedSlot, folded, draft.options, on.change),
    ];
    update();
  }

  function update() {
    redraw(problem); // the error was about the form before this change
    for (const form of forms) form.update();
    inForce.textContent = summaryOf(folded, draft.options);
  }

  /** @param {string} name */
  function usePreset(name) {
    const preset = mode.presets.find((each) => each.name === name);
    if (!preset) return;
    const settings = { ...draft.settings, ...structuredClone(preset.settings) };
    fill({ prompt: preset.prompt || draft.prompt, settings });
  }

  /**
   * @param {Draft} saved that of a saved run
   * @param {File[]} files its photos
   */
  function reuse(saved, files) {
    keptElsewhere.add(saved.prompt.trim());
    fill(saved, files);
  }

  /**
   * Replaces parts of the form. If a prompt that was never run goes with them, Undo is offered.
   * @param {Partial<Draft>} parts
   * @param {File[]} [files] the photos, if they are replaced too
   */
  function fill(parts, files) {
    const before = structuredClone(draft);
    const photosBefore = files && photos?.replace(files);
    Object.assign(draft, parts);
    on.filled();
    if (before.prompt === draft.prompt || keptElsewhere.has(before.prompt.trim())) return;
    offerUndo(`Replaced your prompt “${excerpt(before.prompt, 40)}”.`, () => {
      presets.value = "";
      fill(before, photosBefore);
    });
  }

  async function start() {
    if (starting) return;
    starting = true;
    redraw(problem);
    try {
      const images = (await photos?.upload()) ?? [];
      const chosen = valuesInForce(offered, draft.options);
      const requestBody = { ...setupOf(mode, draft), ...chosen, prompt: draft.prompt, images };
      on.started((await post("/api/runs", requestBody)).id);
      keptElsewhere.add(requestBody.prompt.trim());
    } catch (error) {
      redraw(problem, notice(messageOf(error), "bad"));
    } finally {
      starting = false;
    }
  }

  /** @param {string | null} stopLabel what the button says while a run is under way */
  function setLive(stopLabel) {
    live = stopLabel !== null;
    if (submit.textContent === (stopLabel ?? "Run")) return;
    submit.textContent = stopLabel ?? "Run";
    submit.className = live ? "stop" : "primary";
    // As a plain button it needs no valid form, and Enter in a field can't press it.
    submit.type = live ? "button" : "submit";
  }

  prompt.addEventListener("input", () => {
    draft.prompt = prompt.value;
    on.change();
  });
  element.addEventListener("input", (event) => {
    if (event.target !== presets) presets.value = "";
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  });
  options.addEventListener("invalid", () => (options.open = true), true);
  submit.addEventListener("click", (event) => {
    // A double click may stop twice. It never runs twice, or both runs and stops.
    if (event.detail < 2) beganAsStop = live;
    if (live && beganAsStop) on.stop();
    else if (event.detail > 1) event.preventDefault();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!live) start();
  });
  const listsModels = [...mode.settings, ...offered].some(({ kind }) => kind === "model");
  onModels((changed) => changed && listsModels && reset());
  onRecovery(() => redraw(problem));
  reset();
  return { element, prompt, submit, update, reset, reuse, setLive };
}
