// Shows one record, live or saved, under a bar with its state and its reports.

import { messageOf, post } from "./api.js";
import { announce, button, el, notice, redraw, within } from "./dom.js";
import { enableFolding } from "./folding.js";
import { refreshModels } from "./models.js";
import { enableReplies } from "./replies.js";
import { keepSorted } from "./sorting.js";
import { createReader } from "./speech.js";
import { applyChanges, clearTree } from "./tree.js";
import { watch } from "./watch.js";

/** @import { Update } from "./types.js" */

/**
 * @param {string} base such as "/api/runs"
 * @param {(update: Update) => void} onUpdate called once each update is on the page
 * @param {HTMLElement[]} actions more buttons for a record that has ended
 */
export function createViewer(base, onUpdate, ...actions) {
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
  const finished = el("span", { class: "actions" }, ...actions, report, html, markdown);
  const reader = createReader(tree, complain);
  const bar = el("div", { class: "bar" }, state, reader.toggle, stopButton, finished);
  const element = el(
    "section",
    { class: "viewer", "aria-label": "Result", hidden: true },
    bar,
    problem,
    tree,
  );
  const keepFolded = enableFolding(tree);
  const keepReplies = enableReplies(tree, () => url, connect);
  let url = "";
  let stopWatching = () => {};
  /** @type {string | null} */
  let model = null;

  tree.addEventListener("click", (event) => {
    const { step, state } = within(event, '[data-action="overrule"]')?.dataset ?? {};
    if (!step) return;
    const ruled = url;
    post(`${ruled}/overrule`, { step, state }).then(
      () => ruled === url && connect(),
      (error) => complain(messageOf(error)),
    );
  });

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
    url = `${base}/${encodeURIComponent(id)}`;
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
    element.hidden = stopButton.hidden = finished.hidden = true;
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
    setState(describe(update), update.ended ? update.status : "running");
    if (update.error && problem.textContent !== update.error) complain(update.error);
    if (stopButton.textContent !== stopLabel(update)) stopButton.textContent = stopLabel(update);
    stopButton.hidden = update.ended;
    finished.hidden = !update.ended || !tree.firstChild;
    if (follow) scrollTo(scrollX, document.documentElement.scrollHeight);
    if (update.ended || update.model !== model) refreshModels();
    model = update.model;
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

  async function stop() {
    await post(`${url}/stop`).catch((error) => complain(messageOf(error)));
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
