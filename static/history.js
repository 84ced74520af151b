// "Previous runs" and "Previous results": filter, search, reopen and save. With none, the examples.

import { get, messageOf } from "./api.js";
import { all, button, el, notice, redraw, select } from "./dom.js";
import { address } from "./router.js";
import { saveReport } from "./save.js";
import { toast } from "./toasts.js";
import { counted } from "./wording.js";

/** @import { Mode } from "./types.js" */
/** @typedef {{id: string, created: string, status: string} & Record<string, any>} Entry */

/**
 * @typedef {object} Source
 * @property {"runs" | "results"} noun also the key of the route's list
 * @property {string} page the first part of an entry's address, and the last of its route
 * @property {(entry: Entry) => {title: string, kind: string, tip: string, lines?: string[]}} describe
 * @property {string} whyEmpty
 * @property {HTMLSelectElement} [filter] by mode
 */

const PAGE = 20;
const MOST_AT_ONCE = 1000; // the server's limit for one request
const TYPING_PAUSE = 150; // milliseconds
const POLL = 2000; // milliseconds at the least, while an entry is running
const POLL_SHARE = 0.05; // of the server's time, as a large result takes long to list
// In UTC, like each heading, report and leaderboard row.
const moment = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  hourCycle: "h23",
  timeZone: "UTC",
});

/** @param {Mode[]} modes */
export function createHistory(modes) {
  const titles = new Map(modes.map((mode) => [mode.name, mode.title]));
  const filter = select([["", "All modes"], ...titles], "", () => history.load(), {
    "aria-label": "Filter by mode",
  });
  const history = createList({
    noun: "runs",
    page: "runs",
    filter,
    describe: ({ prompt, mode, models }) => ({
      title: prompt || "(no prompt)",
      kind: titles.get(mode) ?? mode,
      tip: models.join(", "),
    }),
    whyEmpty: "No runs yet. Each one that finishes is kept here.",
  });
  return history;
}

/** @param {Mode[]} teams the modes that are worth naming in the list */
export function createResultHistory(teams) {
  return createList({
    noun: "results",
    page: "harness",
    describe: ({ suite, revision, mode, setups, models, pick }) => ({
      title: [suite, revision > 1 && `revision ${revision}`].filter(Boolean).join(", "),
      kind:
        teams.find(({ name }) => name === mode)?.title ??
        (setups.length ? counted(setups.length, "setup") : ""),
      tip: setups.join(", "),
      lines: [pick && `Use ${pick}`, models.join(", ")].filter(Boolean),
    }),
    whyEmpty: "No results yet. Each one is kept here, also if it is stopped.",
  });
}

/** @param {Source} source */
function createList(source) {
  const [base, heading] = [`/api/${source.page}`, `Previous ${source.noun}`];
  const search = el("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": `Search previous ${source.noun}`,
  });
  const list = el("ul", { class: "entries" });
  const footer = el("div", { class: "stack" }, el("p", { class: "hint" }, "Loading…"));
  const element = el(
    "section",
    { class: "panel history", "aria-label": heading },
    el("header", {}, el("h2", {}, heading)),
    el("div", { class: "line" }, search, source.filter),
    list,
    footer,
  );
  const offered = el("ul");
  const examples = el(
    "section",
    { class: "panel examples", "aria-label": "Examples", hidden: true },
    el("h2", {}, `Example ${source.noun}`),
    el("p", { class: "hint" }, "Real ones, made with tiny models on another machine."),
    offered,
  );
  /** @type {Entry[]} */
  let entries = [];
  let drawn = "";
  let current = "";
  let latest = 0;
  let wanted = PAGE;
  let timer = 0;
  let typing = 0;

  /**
   * Always from the top, since the list may have changed since it was last read.
   * @param {number} count
   */
  async function newest(count) {
    const mode = source.filter?.value;
    /** @type {Map<string, Entry>} */
    const found = new Map();
    for (let offset = 0; ; offset += MOST_AT_ONCE) {
      const limit = Math.min(count - offset, MOST_AT_ONCE);
      const query = { q: search.value, ...(mode && { mode }), offset: `${offset}`, limit: `${limit}` };
      const answer = await get(`${base}?${new URLSearchParams(query)}`);
      for (const entry of answer[source.noun]) found.set(entry.id, entry);
      if (offset + limit >= count) return { ...answer, entries: [...found.values()] };
    }
  }

  async function load(count = PAGE) {
    const [turn, started] = [++latest, performance.now()];
    wanted = count;
    clearTimeout(timer);
    try {
      const answer = await newest(count);
      if (turn !== latest) return;
      if (answer.entries.some((/** @type {Entry} */ entry) => entry.status === "running")) {
        const pause = Math.max(POLL, (performance.now() - started) / POLL_SHARE);
        timer = setTimeout(refreshIfShown, pause);
      }
      // Skip a needless redraw, which would lose a click between its press and its release.
      const state = JSON.stringify([answer, isNarrowed()]);
      if (state === drawn) return;
      [drawn, entries] = [state, answer.entries];
      redraw(list, ...entries.map(item));
      redraw(offered, ...answer.examples.map(example));
      examples.hidden = !answer.examples.length;
      mark(current);
      redraw(footer, ending(answer.total), damagedFiles(answer.damaged));
    } catch (error) {
      if (turn !== latest) return;
      drawn = "";
      redraw(footer, notice(messageOf(error), "warn"), button("Retry", refresh));
    }
  }

  function refresh() {
    return load(wanted);
  }

  function refreshIfShown() {
    if (element.isConnected) refresh();
  }

  function isNarrowed() {
    return Boolean(search.value.trim() || source.filter?.value);
  }

  /** @param {number} total */
  function ending(total) {
    const left = total - entries.length;
    if (left > 0)
      return button(`Show more (${left})`, () => load(wanted + PAGE), { "data-focus": "more" });
    const others = source.filter ? "other words, or all modes" : "other words";
    const none = `No ${source.noun.slice(0, -1)} matches. Try ${others}.`;
    return !total && el("p", { class: "hint" }, isNarrowed() ? none : source.whyEmpty);
  }

  /** @param {Entry} entry */
  function item(entry) {
    const { id, created, status } = entry;
    const { title, kind, tip, lines = [] } = source.describe(entry);
    const time = new Date(created);
    const about = [kind, Number.isNaN(time.getTime()) ? created : `${moment.format(time)} UTC`];
    const tone = status === "running" ? "live" : status === "failed" ? "bad" : "warn";
    const link = el(
      "a",
      { href: address(source.page, id), title: tip, "data-id": id, "data-focus": id },
      el("span", { class: "title" }, title),
      ...lines.map((line) => el("small", {}, line)),
      el(
        "small",
        {},
        about.filter(Boolean).join(" · "),
        " ",
        status !== "done" && el("span", { class: `badge ${tone}` }, status),
        entry.caveat && el("span", { class: "badge warn", title: entry.caveat }, "incomplete"),
      ),
    );
    const attributes = {
      class: "quiet",
      "aria-label": `Save ${title}`,
      "data-focus": `save ${id}`,
    };
    return el("li", {}, link, status !== "running" && button("Save", () => save(id), attributes));
  }

  /** @param {Entry} entry */
  function example(entry) {
    const { title, kind, tip } = source.describe(entry);
    const link = el(
      "a",
      { href: address(source.page, entry.id), "data-focus": entry.id },
      [kind, title].filter(Boolean).join(": "),
    );
    return el("li", {}, link, el("small", {}, tip));
  }

  /** @param {string} id */
  async function save(id) {
    try {
      const name = await saveReport(base, id);
      if (name) toast(`Saved as ${name}.`, "good");
    } catch (error) {
      toast(`Not saved. ${messageOf(error)}`, "bad");
    }
  }

  /** @param {string} id the one that is open, or "" */
  function mark(id) {
    current = id;
    for (const link of all(list, "a"))
      link.setAttribute("aria-current", String(link.dataset.id === id));
  }

  // One may have been made in the terminal meanwhile.
  addEventListener("focus", refreshIfShown);
  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => load(), TYPING_PAUSE);
  });
  return { element, examples, load, refresh, mark };
}

/** @param {{file: string, error: string}[]} damaged */
function damagedFiles(damaged) {
  const summary = `${counted(damaged.length, "file")} could not be read`;
  const reasons = damaged.map(({ error }) => notice(error, "warn"));
  const advice = el("p", { class: "hint" }, "To clear this, move them out of the runs folder.");
  return (
    damaged.length > 0 &&
    el("details", { class: "fold aside" }, el("summary", {}, summary), ...reasons, advice)
  );
}
