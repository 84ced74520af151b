// The Harness: its form, the result that is open, and the previous results.

import { messageOf, post } from "./api.js";
import { dialogForm, openDialog } from "./dialog.js";
import { button, el, field, select, within } from "./dom.js";
import { enableGrid } from "./case-grid.js";
import { createHarnessForm } from "./harness-form.js";
import { createResultHistory } from "./history.js";
import { createMemoryPanel } from "./memory-panel.js";
import { installed } from "./models.js";
import { createReview } from "./review.js";
import { address, go, goInstead } from "./router.js";
import { createViewer } from "./viewer.js";

/** @import { Page } from "./router.js" */
/** @import { Mode, Update } from "./types.js" */

/**
 * Its addresses are #/harness, #/harness/<id> and #/harness/suite/<suite's id>.
 * @param {[Mode, ...Mode[]]} modes
 * @returns {Page}
 */
export function createHarnessPage(modes) {
  const resumeButton = button("Resume", () => attempt(() => resume({})), {
    class: "primary",
    title: "Ask only for what is missing or unscored",
  });
  const fullButton = button("Ask the rest", () => attempt(() => resume({ full: true })), {
    title: "End the race, and ask every setup every case",
  });
  const redoButton = button("Redo cut answers", askForRoom);
  const rescoreButton = button("Rescore", () => attempt(rescore), {
    title: "Check the saved answers again, as a new revision. No model is called.",
  });
  const csv = el("a", { class: "button", download: true }, "Download CSV");
  const actions = [resumeButton, fullButton, redoButton, rescoreButton, csv];
  const leave = () => goInstead("harness");
  const viewer = createViewer({ noun: "result", page: "harness", leave }, follow, ...actions);
  const review = createReview(() => resultId, showRevision);
  const grid = enableGrid(viewer.tree, url, review.enableCell);
  const form = createHarnessForm(modes, (id) => go("harness", id));
  const history = createResultHistory(modes.slice(1));
  const empty = el(
    "p",
    { class: "empty" },
    "Choose a suite and the models to compare, then press Run. " +
      "The scorecard fills in here, and says which to use and what you risk. " +
      "The time left shows after two answers, and you can stop and resume at any point.",
  );
  const element = el(
    "div",
    { class: "workbench harness" },
    el("div", { class: "centre" }, form.element, viewer.element, empty, history.examples),
    form.side,
    createMemoryPanel(),
    history.element,
  );
  let resultId = "";
  let busy = false;
  /** @type {Update | null} */
  let last = null;

  viewer.tree.addEventListener("click", (event) => {
    if (within(event, '[data-action="review"]')) attempt(review.open);
    if (within(event, '[data-action="judge"]')) askForJudge();
    const copyButton = within(event, '[data-action="copy"]');
    if (copyButton) attempt(() => copy(copyButton));
  });

  function url() {
    return `/api/harness/${encodeURIComponent(resultId)}`;
  }

  /** @param {Update} update */
  function follow(update) {
    const has = (/** @type {string} */ selector) => Boolean(viewer.tree.querySelector(selector));
    grid.update();
    resumeButton.hidden = viewer.isExample() || !has(":scope > [data-resumable]");
    fullButton.hidden = viewer.isExample() || !has("[data-raced]");
    redoButton.hidden = viewer.isExample() || !has('[data-flags~="cut"]');
    rescoreButton.hidden = viewer.isExample() || !has("[data-flags]");
    if (!last) viewer.reveal();
    if (last?.ended !== update.ended) history.refresh();
    last = update;
  }

  /** @param {() => Promise<void>} action */
  async function attempt(action) {
    if (busy) return;
    busy = true;
    await action().catch((error) => viewer.complain(messageOf(error)));
    busy = false;
  }

  /** @param {Element} control the Copy button of a text */
  async function copy(control) {
    await navigator.clipboard.writeText(control.closest(".copyable")?.querySelector("pre")?.textContent ?? "");
    control.textContent = "Copied";
    setTimeout(() => (control.textContent = "Copy"), 2000);
  }

  /** @param {{max_tokens?: number, full?: boolean}} changes */
  async function resume(changes) {
    const { id } = await post(`${url()}/resume`, changes);
    if (id === resultId) viewer.open(id);
  }

  function askForRoom() {
    const room = el("input", { type: "number", min: 1, required: true, autofocus: true });
    const about = "The answers that ran out of tokens are asked again, with this larger limit.";
    const redo = () => resume({ max_tokens: room.valueAsNumber }).then(() => dialog.close());
    const fields = [el("p", { class: "hint" }, about), field("Max tokens", room)];
    const dialog = openDialog("Redo cut answers", "narrow", dialogForm("Redo", redo, ...fields));
  }

  function askForJudge() {
    const able = installed.models.filter(({ capabilities }) => capabilities.includes("completion"));
    const largest = able.toSorted((a, b) => (b.size ?? 0) - (a.size ?? 0))[0]?.name ?? "";
    const menu = select(able.map(({ name }) => [name, name]), largest, () => {}, { required: true });
    const about = "It sees each pair in both orders, without names, and never judges its own answers.";
    async function start() {
      const { id } = await post(`${url()}/judge`, { judge: menu.value });
      dialog.close();
      if (id === resultId) viewer.replace(id);
    }
    const fields = [el("p", { class: "hint" }, about), field("Judge", menu)];
    const dialog = openDialog("Ask a judge", "narrow", dialogForm("Judge the pairs", start, ...fields));
  }

  /**
   * Show a new revision without routing, which would close the review dialog.
   * @param {string} id
   */
  function showRevision(id) {
    if (id !== resultId) window.history.pushState(null, "", address("harness", id));
    resultId = id;
    csv.href = `${url()}/scores.csv`;
    history.mark(id);
    history.refresh();
    viewer.replace(id);
  }

  async function rescore() {
    go("harness", (await post(`${url()}/rescore`)).id);
  }

  /** @param {string[]} parts */
  function show([, id = "", suite]) {
    hide();
    resultId = suite ? "" : id;
    csv.href = `${url()}/scores.csv`;
    empty.hidden = Boolean(resultId);
    form.refresh(suite);
    history.mark(resultId);
    if (resultId) viewer.open(resultId);
    else history.refresh();
  }

  function hide() {
    viewer.close();
    grid.reset();
    resultId = "";
    last = null;
  }

  return { element, show, hide };
}
