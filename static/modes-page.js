// The page for the modes: a tab's chain and form, the run that is open, and the previous runs.

import { openAddCase } from "./add-case.js";
import { get, messageOf } from "./api.js";
import { createChainPanel } from "./chain.js";
import { createComposer } from "./composer.js";
import { button, byId, el, redraw } from "./dom.js";
import { draftOf, recallDraft } from "./drafts.js";
import { createHistory } from "./history.js";
import { createMemoryPanel } from "./memory-panel.js";
import { fetchPhotos } from "./photos.js";
import { address, go, goInstead, markTab } from "./router.js";
import { remember } from "./storage.js";
import { createViewer, stopLabel } from "./viewer.js";
import { createWelcome } from "./welcome.js";

/** @import { Page } from "./router.js" */
/** @import { Mode, Update } from "./types.js" */

/**
 * Its addresses are #/modes/<name> and #/runs/<id>.
 * @param {[Mode, ...Mode[]]} modes
 * @returns {Page}
 */
export function createModesPage(modes) {
  const again = button("Edit and run again", () => withRecord(reuse), {
    title: "Put this run's prompt, chain and settings in the form",
  });
  const addCase = button("Add to suite", () => withRecord(openAddCase), {
    title: "Keep this prompt and its right answer, to score models on",
  });
  const viewer = createViewer(
    { noun: "run", page: "runs", leave: () => goInstead("modes", tab.mode.name) },
    follow,
    again,
    addCase,
  );
  const history = createHistory(modes);
  const [chainSlot, composerSlot] = [el("div", { class: "side" }), el("div")];
  const empty = el(
    "p",
    { class: "empty" },
    "Choose the models, fill in the form and press Run. The answers appear here as they are written.",
    el("br"),
    "To score models on many questions, shipped or your own, open the ",
    el("a", { href: address("harness") }, "Harness"),
    ".",
  );
  const welcome = createWelcome(() => tab.composer.prompt.focus());
  const workbench = el(
    "div",
    { class: "workbench" },
    chainSlot,
    el("div", { class: "centre" }, composerSlot, viewer.element, empty, history.examples),
    createMemoryPanel(),
    history.element,
  );
  const skip = button("Skip to the prompt", () => tab.composer.prompt.focus(), { class: "skip" });
  const element = el("div", {}, skip, welcome.element, workbench);
  const tabs = modes.map((mode) => createTab(mode, viewer.stop, started));
  // The viewer's own Stop is for when the form's has scrolled away.
  const observer = new IntersectionObserver((entries) =>
    viewer.element.classList.toggle("has-stop-above", Boolean(entries.at(-1)?.isIntersecting)),
  );
  let tab = /** @type {ReturnType<typeof createTab>} */ (tabs[0]);
  let runId = "";
  /** @type {Update | null} */
  let last = null;

  /** @param {string} id */
  function started(id) {
    welcome.close();
    go("runs", id);
  }

  /** @param {string | null | undefined} name */
  function showTab(name) {
    tab = tabs.find((each) => each.mode.name === name) ?? tab;
    markTab(tab.mode.name);
    if (composerSlot.contains(tab.composer.element)) return;
    redraw(chainSlot, tab.chain.element);
    redraw(composerSlot, tab.composer.element);
    observer.disconnect();
    observer.observe(tab.composer.submit);
  }

  /** @param {Update} update */
  function follow(update) {
    if (!last) {
      showTab(viewer.tree.firstElementChild?.getAttribute("data-mode"));
      viewer.reveal();
    }
    addCase.hidden = !viewer.tree.querySelector(".head > .prompt");
    tab.composer.setLive(update.ended ? null : stopLabel(update));
    // A tab leads back to its run for as long as that is under way.
    if (last?.ended !== update.ended || last.unsaved !== update.unsaved) {
      const own = address("runs", runId);
      if (!update.ended) tab.link.href = own;
      else if (tab.link.hash === own) tab.link.href = address("modes", tab.mode.name);
      history.refresh();
    }
    last = update;
  }

  /** @param {(run: any) => unknown} use */
  async function withRecord(use) {
    try {
      await use(await get(`/api/runs/${encodeURIComponent(runId)}`));
    } catch (error) {
      viewer.complain(messageOf(error));
    }
  }

  /** @param {any} run */
  async function reuse(run) {
    const { mode, draft, composer } = tab;
    // An example's models are unlikely to be installed here.
    const own = viewer.isExample() && { chain: draft.chain, apart: draft.apart };
    composer.reuse({ ...draftOf(mode, run), ...own }, await fetchPhotos(run.images));
    composer.prompt.focus();
  }

  /** @param {string[]} parts */
  function show([kind, name = ""]) {
    hide();
    runId = kind === "runs" ? name : "";
    showTab(kind === "modes" ? name : null);
    welcome.show(!kind);
    empty.hidden = Boolean(runId);
    history.mark(runId);
    if (runId) viewer.open(runId);
    else history.refresh();
  }

  function hide() {
    viewer.close();
    tab.composer.setLive(null);
    last = null;
  }

  byId("modes").append(...tabs.map(({ link }) => link));
  return { element, show, hide };
}

/**
 * @param {Mode} mode
 * @param {() => void} stop
 * @param {(id: string) => void} started
 */
function createTab(mode, stop, started) {
  const key = `draft/${mode.name}`;
  const draft = recallDraft(mode, key);
  const chain = createChainPanel(mode, draft, change, () => composer.reset());
  const composer = createComposer(mode, draft, {
    change,
    filled: reset,
    started,
    stop,
  });
  const link = el("a", { href: address("modes", mode.name), "data-tab": mode.name }, mode.title);

  function change() {
    remember(key, draft);
    chain.update();
    composer.update();
  }

  function reset() {
    chain.reset();
    composer.reset();
    change();
  }

  return { mode, draft, chain, composer, link };
}
