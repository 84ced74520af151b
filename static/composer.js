// One mode's form: photos, prompt, settings, and the button that is Run or Stop.

import { messageOf, post } from "./api.js";
import { el, notice, redraw, select } from "./dom.js";
import { setupOf } from "./drafts.js";
import { createPhotoPicker } from "./photos.js";
import { setting, settingsForm, withDefaults } from "./settings.js";

/** @import { Draft, Mode, Setting } from "./types.js" */

/** @type {Setting[]} what every mode takes */
export const OPTIONS = [
  setting("rule", "Rule", "text", {
    default: "",
    help: "An instruction for every seat, such as “Answer in one sentence.”",
  }),
  setting("max_tokens", "Max tokens", "number", { least: 1, most: 131072, help: "For one answer." }),
  setting("think", "Let models think first", "switch", {
    default: false,
    help: "For models that can. It is slower.",
  }),
];

/**
 * @param {Mode} mode
 * @param {Draft} draft changed in place
 * @param {{change: () => void, preset: () => void, started: (id: string) => void, stop: () => void}} on
 */
export function createComposer(mode, draft, on) {
  const photos = mode.photos ? createPhotoPicker(mode.photos) : null;

  const prompt = el("textarea", {
    class: "prompt-box",
    rows: 3,
    "aria-label": mode.prompt_label,
    placeholder: mode.prompt_label,
  });
  const settingsSlot = el("div");
  const inForce = el("span", { class: "muted" });
  const optionsSlot = el("div");
  const problem = el("div");
  const submit = el("button", { class: "primary", title: "Ctrl or ⌘ + Enter" }, "Run");
  const options = el(
    "details",
    { class: "fold aside" },
    el("summary", {}, el("span", {}, "Rule and limits"), inForce),
    optionsSlot,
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
    el("footer", {}, options, submit),
    problem,
  );
  let showSettings = () => {};
  let live = false;
  let starting = false;
  let beganAsStop = false;

  function reset() {
    draft.options = withDefaults(OPTIONS, draft.options);
    prompt.value = draft.prompt;
    const form = settingsForm(
      mode.settings.filter((s) => !s.with_chain),
      draft.settings,
      on.change,
    );
    showSettings = form.update;
    redraw(settingsSlot, form.element.childElementCount > 0 && form.element);
    redraw(optionsSlot, settingsForm(OPTIONS, draft.options, on.change).element);
    update();
  }

  function update() {
    showSettings();
    const { rule, max_tokens, think } = draft.options;
    inForce.textContent = [max_tokens && `${max_tokens} tokens`, think && "thinking", rule.trim()]
      .filter(Boolean)
      .join(" · ");
  }

  /** @param {string} name */
  function usePreset(name) {
    const preset = mode.presets.find((each) => each.name === name);
    if (!preset) return;
    draft.prompt = preset.prompt || draft.prompt;
    Object.assign(draft.settings, structuredClone(preset.settings));
    on.preset();
  }

  async function start() {
    if (starting) return;
    starting = true;
    redraw(problem);
    try {
      const images = (await photos?.upload()) ?? [];
      const order = { ...setupOf(mode, draft), ...draft.options, prompt: draft.prompt, images };
      on.started((await post("/api/runs", order)).id);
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
  reset();
  return { element, prompt, photos, submit, update, reset, setLive };
}
