// The harness's form: a suite, a mode with its chain and settings, and the options.

import { messageOf, post } from "./api.js";
import { createChainPanel } from "./chain.js";
import { el, field, notice, redraw, select } from "./dom.js";
import { mostSeats, recallDraft, setupOf } from "./drafts.js";
import { onModels, onRecovery } from "./models.js";
import { changed, declared, placed, summaryOf } from "./options.js";
import { drawForm, withDefaults } from "./settings.js";
import { recall, remember } from "./storage.js";
import { createSuitePicker, modesFor, SPEED } from "./suites.js";
import { createVariants } from "./variants.js";

/** @import { Draft, Mode, Suite, Values } from "./types.js" */

/**
 * @param {[Mode, ...Mode[]]} modes the first is the one in which a model just gets the prompt
 * @param {(id: string) => void} onStart
 */
export function createHarnessForm(modes, onStart) {
  const [bare] = modes;
  const kept = { suite: "", mode: "", options: /** @type {Values} */ ({}), ...recall("harness", {}) };
  const drafts = new Map(modes.map((mode) => [mode, recallDraft(mode, `harness/${mode.name}`)]));
  /** @type {Map<string, ReturnType<typeof createChainPanel>>} cached, since each adds listeners */
  const panels = new Map();
  const variants = createVariants();
  const picker = createSuitePicker(kept.suite, (chosen) => {
    suite = chosen;
    draw();
  });
  const [side, modeSlot, settingsSlot] = [el("div", { class: "side" }), el("div"), el("div")];
  const [usualSlot, foldedSlot, problem] = [el("div"), el("div"), el("div")];
  const baselines = el(
    "p",
    { class: "hint", hidden: true },
    "The team is scored beside each member alone and their majority vote.",
  );
  const inForce = el("span", { class: "muted" });
  const more = el(
    "details",
    { class: "fold aside" },
    el("summary", {}, el("span", {}, "More options"), inForce),
    foldedSlot,
  );
  const submit = el("button", { class: "primary", title: "Ctrl or ⌘ + Enter" }, "Run");
  const element = el(
    "form",
    { class: "panel composer", "aria-label": "New harness run" },
    el("div", { class: "settings" }, picker.control, modeSlot, usualSlot),
    picker.notes,
    variants.element,
    settingsSlot,
    baselines,
    el("footer", {}, more, submit),
    problem,
  );
  /** @type {Suite | undefined} */
  let suite;
  /** @type {(() => object) | undefined} what the form, as last drawn, asks for */
  let requestBody;
  let change = () => {};
  let starting = false;

  function draw() {
    if (!suite) return;
    const [isSpeed, choices] = [suite === SPEED, modesFor(suite, modes)];
    const full = choices.find((each) => each.name === kept.mode) ?? choices[0] ?? bare;
    const isAlone = Boolean(suite.settings?.alone);
    const isFixed = isSpeed || isAlone || Boolean(suite.mode);
    const isTeam = !isAlone && full !== bare && full.has_tab && mostSeats(full) > 1;
    const mode = adapted(full, isFixed, isTeam ? null : mostSeats(bare));
    const draft = /** @type {Draft} */ (drafts.get(full));
    const options = isSpeed ? declared.speed : [...declared.run, ...declared.harness];
    const { usual, folded } = placed(options, isTeam);
    const offered = [...usual, ...folded];
    draft.settings = withDefaults(full.settings, draft.settings);
    kept.suite = suite.id;
    variants.follow(suite.id, !isSpeed && !isTeam);
    Object.assign(kept.options, withDefaults(offered, kept.options));

    const key = `${mode.name} ${isFixed} ${isTeam}`;
    const panel = panels.get(key) ?? createChainPanel(mode, draft, () => change(), draw, true);
    const own = mode.settings.filter((each) => !each.with_chain);
    const forms = [
      drawForm(settingsSlot, own, draft.settings, () => change()),
      drawForm(usualSlot, usual, kept.options, () => change()),
      drawForm(foldedSlot, folded, kept.options, () => change()),
    ];
    change = () => {
      remember("harness", kept);
      remember(`harness/${mode.name}`, draft);
      panel.update();
      for (const form of forms) form.update();
      picker.showRule(kept.options.rule ?? "");
      inForce.textContent = summaryOf(folded, kept.options);
    };
    requestBody = () => ({
      ...setupOf(mode, draft),
      ...picker.requestBody(),
      ...variants.requestBody(),
      suite: kept.suite,
      settings: changed(mode.settings, draft.settings),
      ...(isSpeed ? { protocol: changed(offered, kept.options) } : changed(offered, kept.options)),
    });

    panels.set(key, panel);
    panel.reset();
    if (!side.contains(panel.element)) redraw(side, panel.element);
    redraw(modeSlot, !isSpeed && modeMenu(choices, mode, draft, isAlone));
    redraw(problem);
    more.hidden = !folded.length;
    baselines.hidden = !isTeam;
    submit.disabled = Boolean(suite.error);
    change();
  }

  /**
   * @param {Mode[]} choices
   * @param {Mode} mode
   * @param {Draft} draft
   * @param {boolean} isAlone the suite has each model work alone
   */
  function modeMenu(choices, mode, draft, isAlone) {
    const choose = (/** @type {string} */ name) => {
      kept.mode = name;
      // The models that the user picked are the ones to compare, in whichever mode.
      for (const [each, next] of drafts) {
        if (each.name === name && draft.chain) next.chain = structuredClone(draft.chain);
      }
      draw();
    };
    const menu = select(
      choices.map(({ name, title }) => [name, isAlone || name === bare.name ? "Each model alone" : title]),
      mode.name,
      choose,
      { "aria-label": "Mode", "data-focus": "mode", disabled: choices.length < 2 },
    );
    return field("Mode", menu);
  }

  async function start() {
    if (starting) return;
    starting = true;
    redraw(problem);
    try {
      await picker.settled();
      if (requestBody && !submit.disabled) onStart((await post("/api/harness", requestBody())).id);
    } catch (error) {
      redraw(problem, notice(messageOf(error), "bad"));
    }
    starting = false;
  }

  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    start();
  });
  submit.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  more.addEventListener("invalid", () => (more.open = true), true);
  onModels((modelsChanged) => modelsChanged && draw());
  onRecovery(() => redraw(problem));
  return { element, side, refresh: picker.refresh };
}

/**
 * A mode as the harness runs it.
 * @param {Mode} mode
 * @param {boolean} isFixed the suite holds the settings, and so decides the seats that depend on them
 * @param {number | null} most how many models it takes when each is run alone
 * @returns {Mode}
 */
function adapted(mode, isFixed, most) {
  const roles = mode.roles
    .filter((role) => !(isFixed && role.place === "apart" && Object.keys(role.when).length))
    .map((role) => (most && role.place === "rest" ? { ...role, most } : role));
  return { ...mode, roles, settings: isFixed ? [] : mode.settings };
}
