// "Previous runs": filter, search, reopen and save.

import { get, messageOf } from "./api.js";
import { all, button, el, notice, redraw, select } from "./dom.js";
import { address } from "./router.js";
import { saveReport } from "./save.js";

/** @import { Mode } from "./types.js" */
/** @typedef {{id: string, created: string, mode: string, status: string, prompt: string, models: string[]}} Entry */

const PAGE = 20;
const TYPING_PAUSE = 150; // milliseconds
const moment = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** @param {Mode[]} modes */
export function createHistory(modes) {
  const titles = new Map(modes.map((mode) => [mode.name, mode.title]));
  const search = el("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search previous runs",
  });
  const filter = select([["", "All modes"], ...titles], "", () => load(), {
    "aria-label": "Filter by mode",
  });
  const list = el("ul", { class: "entries" });
  const outcome = el("div", { role: "status" });
  const footer = el("div", { class: "stack" }, el("p", { class: "hint" }, "Loading…"));
  const element = el(
    "section",
    { class: "panel history", "aria-label": "Previous runs" },
    el("header", {}, el("h2", {}, "Previous runs")),
    el("div", { class: "line" }, search, filter),
    outcome,
    list,
    footer,
  );
  /** @type {Entry[]} */
  let entries = [];
  let current = "";
  let latest = 0;
  let timer = 0;

  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => load(), TYPING_PAUSE);
  });

  /**
   * @param {Entry[]} kept those that the new page follows
   * @param {number} limit
   */
  async function load(kept = [], limit = PAGE) {
    const turn = ++latest;
    const query = new URLSearchParams({
      q: search.value,
      offset: `${kept.length}`,
      limit: `${limit}`,
    });
    if (filter.value) query.set("mode", filter.value);
    try {
      const { runs, total, damaged } = await get(`/api/runs?${query}`);
      if (turn !== latest) return;
      entries = [...kept, ...runs];
      redraw(list, ...entries.map(item));
      mark(current);
      redraw(footer, ending(total), damagedFiles(damaged));
    } catch (error) {
      if (turn === latest)
        redraw(footer, notice(messageOf(error), "warn"), button("Retry", refresh));
    }
  }

  function refresh() {
    return load([], Math.min(Math.max(entries.length, PAGE), 1000));
  }

  /** @param {number} total */
  function ending(total) {
    const left = total - entries.length;
    if (left > 0)
      return button(`Show more (${left})`, () => load(entries), { "data-focus": "more" });
    const filtered = search.value.trim() || filter.value;
    const text = filtered
      ? "No run matches. Try other words, or all modes."
      : "No runs yet. Each one that finishes is kept here.";
    return !total && el("p", { class: "hint" }, text);
  }

  /** @param {Entry} entry */
  function item({ id, created, mode, status, prompt, models }) {
    const title = prompt || "(no prompt)";
    const time = new Date(created);
    const about = [
      titles.get(mode) ?? mode,
      Number.isNaN(time.getTime()) ? created : moment.format(time),
    ];
    const tone = status === "running" ? "live" : status === "failed" ? "bad" : "warn";
    const link = el(
      "a",
      { href: address("runs", id), title: models.join(", "), "data-id": id, "data-focus": id },
      el("span", { class: "title" }, title),
      el(
        "small",
        {},
        about.join(" · "),
        " ",
        status !== "done" && el("span", { class: `badge ${tone}` }, status),
      ),
    );
    const attributes = {
      class: "quiet",
      "aria-label": `Save ${title}`,
      "data-focus": `save ${id}`,
    };
    return el("li", {}, link, status !== "running" && button("Save", () => save(id), attributes));
  }

  /** @param {string} id */
  async function save(id) {
    try {
      const name = await saveReport("/api/runs", id);
      redraw(outcome, name && notice(`Saved as ${name}.`, "good"));
    } catch (error) {
      redraw(outcome, notice(`Not saved. ${messageOf(error)}`, "bad"));
    }
  }

  /** @param {string} id the run that is open, or "" */
  function mark(id) {
    current = id;
    for (const link of all(list, "a"))
      link.setAttribute("aria-current", String(link.dataset.id === id));
  }

  return { element, refresh, mark };
}

/** @param {{file: string, error: string}[]} damaged */
function damagedFiles(damaged) {
  const summary = `${damaged.length} ${damaged.length === 1 ? "file" : "files"} could not be read`;
  const reasons = damaged.map(({ error }) => notice(error, "warn"));
  return (
    damaged.length > 0 &&
    el("details", { class: "fold aside" }, el("summary", {}, summary), ...reasons)
  );
}
