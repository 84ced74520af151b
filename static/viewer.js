// Shows one record, live or saved, under a bar with its state and its reports.

import { messageOf, post } from "./api.js";
import { all, announce, button, el, notice, redraw, within } from "./dom.js";
import { enableFolding } from "./folding.js";
import { onRecovery, refreshModels } from "./models.js";
import { enableReplies } from "./replies.js";
import { go } from "./router.js";
import { keepSorted } from "./sorting.js";
import { createReader } from "./speech.js";
import { offerUndo } from "./toasts.js";
import { applyChanges, clearTree } from "./tree.js";
import { watch } from "./watch.js";
import { excerpt } from "./wording.js";

/** @import { Update } from "./types.js" */

/**
 * @typedef {object} Records
 * @property {"run" | "result"} noun
 * @property {string} page the first part of a record's address, and the last of its route
 * @property {() => void} leave shows the page without the record, which was deleted
 */

/**
 * @param {Records} records
 * @param {(update: Update) => void} onUpdate called once each update is on the page
 * @param {HTMLElement[]} actions more buttons for a record that has ended
 */
export function createViewer({ noun, page, leave }, onUpdate, ...actions) {
  const tree = el("div", { class: "tree" });
  const state = el("span", { class: "state" });
  const problem = el("div");
  const stopButton = button("Stop", stop, { class: "stop" });
  const report = el("a", { class: "button", target: "_blank", rel: "noopener" }, "Open report");
  const html = el(
    "a",
    { class: "button", title: "The report as one file, to send to someone" },
    "Download HTML",
  );
  const markdown = el("a", { class: "button", download: true }, "Download Markdown");
  const deleteButton = button("Delete", () => attempt(remove), { "data-removes": true });
  const files = [report, html, markdown, deleteButton];
  const finished = el("span", { class: "actions" }, ...actions, ...files);
  const unsaved = el(
    "p",
    { class: "notice with-action warn", hidden: true },
    el("span", {}, `This ${noun} isn't saved, and will be lost unless you keep it.`),
    button("Keep", () => attempt(keep), { "data-removes": true }),
  );
  const reader = createReader(tree, complain);
  const bar = el("div", { class: "bar" }, state, reader.toggle, stopButton, finished);
  const element = el(
    "section",
    { class: "viewer", "aria-label": "Result", hidden: true },
    bar,
    problem,
    unsaved,
    tree,
  );
  const keepFolded = enableFolding(tree);
  const keepReplies = enableReplies(tree, () => url, connect);
  let [recordId, url] = ["", ""];
  let stopWatching = () => {};
  /** @type {string | null} */
  let model = null;
  /** @type {string | null} the record's own error, which Refresh must not clear */
  let lasting = null;

  onRecovery(() => {
    if (bar.dataset.status !== "trouble") redraw(problem, lasting && notice(lasting, "bad"));
    for (const refusal of all(tree, ".reply .notice")) refusal.remove();
  });

  tree.addEventListener("click", (event) => {
    const { step, state } = within(event, '[data-action="overrule"]')?.dataset ?? {};
    if (!step) return;
    attempt(() => amend("overrule", { step, state }));
  });

  /** @param {() => Promise<unknown>} action */
  function attempt(action) {
    action().catch((error) => complain(messageOf(error)));
  }

  /**
   * @param {string} route
   * @param {object} [change]
   */
  async function amend(route, change) {
    const amended = url;
    await post(`${amended}/${route}`, change);
    if (amended === url) connect();
  }

  function keep() {
    return amend("keep");
  }

  async function remove() {
    const [id, deleted] = [recordId, url];
    const heading = tree.querySelector(".prompt pre") ?? tree.querySelector("h1");
    const title = excerpt(heading?.textContent ?? id, 40);
    await post(`${deleted}/delete`);
    if (deleted === url) leave();
    offerUndo(`Deleted the ${noun} “${title}”.`, async () => {
      await post(`${deleted}/restore`);
      go(page, id);
    });
  }

  /** @param {string} id */
  function open(id) {
    close();
    element.hidden = false;
    setState("Opening…", "opening");
    replace(id);
  }

  /**
   * Patches what is shown, so that the place on the page is kept.
   * @param {string} id
   */
  function replace(id) {
    [recordId, url] = [id, `/api/${page}/${encodeURIComponent(id)}`];
    report.href = html.href = `${url}/report.html`;
    html.download = `${id}.html`;
    markdown.href = `${url}/report.md`;
    connect();
  }

  function close() {
    stopWatching();
    url = "";
    clearTree(tree);
    reader.stop();
    redraw(problem);
    element.hidden = stopButton.hidden = finished.hidden = unsaved.hidden = true;
  }

  function connect() {
    stopWatching();
    redraw(problem);
    stopWatching = watch(url, show, (text, gaveUp) => {
      setState(gaveUp ? "Not available. Choose another from the list, or press Run." : text, "trouble");
      if (!gaveUp) return;
      complain(text);
      stopButton.hidden = true;
      onUpdate({
        status: "failed",
        ended: true,
        waiting: null,
        stopping: false,
        error: text,
        model: null,
        changes: [],
      });
    });
  }

  /** @param {Update} update */
  function show(update) {
    const follow = !stopButton.hidden && isAtTheEnd();
    if (bar.dataset.status === "trouble") redraw(problem); // the server is back
    applyChanges(tree, update.changes);
    keepFolded();
    keepSorted(tree);
    keepReplies(update.ended);
    reader.update();
    const caveat = update.ended && tree.firstElementChild?.getAttribute("data-caveat");
    const ending = caveat ? `${describe(update)}, but ${caveat}` : describe(update);
    setState(ending, update.ended ? update.status : "running");
    bar.toggleAttribute("data-caveat", Boolean(caveat));
    unsaved.hidden = !(update.unsaved && update.status === "stopped" && noun === "run");
    deleteButton.hidden = Boolean(update.unsaved) || isExample();
    if (update.error && problem.textContent !== update.error) complain(update.error);
    if (stopButton.textContent !== stopLabel(update)) stopButton.textContent = stopLabel(update);
    stopButton.hidden = update.ended;
    finished.hidden = !update.ended || !tree.firstChild;
    if (follow) scrollTo(scrollX, document.documentElement.scrollHeight);
    if (update.ended || update.model !== model) refreshModels();
    [model, lasting] = [update.model, update.error];
    onUpdate(update);
  }

  /**
   * @param {string} text
   * @param {string} status
   */
  function setState(text, status) {
    if (state.textContent === text) return;
    state.textContent = text;
    bar.dataset.status = status;
    announce(text);
  }

  /** @param {string} text */
  function complain(text) {
    redraw(problem, notice(text, "bad"));
  }

  function reveal() {
    const { top } = element.getBoundingClientRect();
    if (top < 0 || top > innerHeight * 0.7) element.scrollIntoView();
  }

  function stop() {
    attempt(() => post(`${url}/stop`));
  }

  function isExample() {
    return Boolean(tree.querySelector(":scope > [data-example]"));
  }

  return { element, tree, isExample, open, replace, close, reveal, stop, complain };
}

/** @param {Update} update */
export function stopLabel(update) {
  return update.stopping ? "Stop now" : "Stop";
}

/** @param {Update} update */
function describe({ ended, status, stopping, waiting }) {
  if (ended) return status.charAt(0).toUpperCase() + status.slice(1);
  return stopping ? "Stopping after this message…" : (waiting ?? "Running…");
}

/** Whether the user has scrolled down to the end, to follow what is being written. */
function isAtTheEnd() {
  return scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 4;
}
