// "Previous runs" and "Previous results": filter, search, reopen and save. With none, the examples.

import { get, messageOf } from "./api.js";
import { all, button, counted, el, notice, redraw, select } from "./dom.js";
import { address } from "./router.js";
import { saveReport } from "./save.js";
import { toast } from "./toasts.js";

/** @import { Mode } from "./types.js" */
/** @typedef {{id: string, created: string, status: string} & Record<string, any>} Entry */

/**
 * @typedef {object} Source
 * @property {"runs" | "results"} noun also the key of the route's list
 * @property {string} page the first part of an entry's address, and the last of its route
 * @property {(entry: Entry) => {title: string, kind: string, tip: string}} describe
 * @property {() => string} whyEmpty
 * @property {() => Record<string, string>} [query]
 * @property {HTMLElement} [controls]
 */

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
  const filter = select([["", "All modes"], ...titles], "", () => history.load(), {
    "aria-label": "Filter by mode",
  });
  const history = createList({
    noun: "runs",
    page: "runs",
    controls: el("div", { class: "line" }, search, filter),
    query: () => ({ q: search.value, ...(filter.value && { mode: filter.value }) }),
    describe: ({ prompt, mode, models }) => ({
      title: prompt || "(no prompt)",
      kind: titles.get(mode) ?? mode,
      tip: models.join(", "),
    }),
    whyEmpty: () =>
      search.value.trim() || filter.value
        ? "No run matches. Try other words, or all modes."
        : "No runs yet. Each one that finishes is kept here.",
  });
  let timer = 0;
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => history.load(), TYPING_PAUSE);
  });
  return history;
}

/** @param {Mode[]} teams the modes that are worth naming in the list */
export function createResultHistory(teams) {
  return createList({
    noun: "results",
    page: "harness",
    describe: ({ suite, revision, mode, setups, headline }) => ({
      title: [suite, revision > 1 && `revision ${revision}`].filter(Boolean).join(", "),
      kind:
        teams.find(({ name }) => name === mode)?.title ??
        (setups.length ? counted(setups.length, "setup") : ""),
      tip: headline || setups.join(", "),
    }),
    whyEmpty: () => "No results yet. Each one is kept here, also if it is stopped.",
  });
}

/** @param {Source} source */
function createList(source) {
  const [base, heading] = [`/api/${source.page}`, `Previous ${source.noun}`];
  const list = el("ul", { class: "entries" });
  const footer = el("div", { class: "stack" }, el("p", { class: "hint" }, "Loading…"));
  const element = el(
    "section",
    { class: "panel history", "aria-label": heading },
    el("header", {}, el("h2", {}, heading)),
    source.controls,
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
  let current = "";
  let latest = 0;

  /**
   * @param {Entry[]} kept those that the new page follows
   * @param {number} limit
   */
  async function load(kept = [], limit = PAGE) {
    const turn = ++latest;
    const query = new URLSearchParams({
      ...source.query?.(),
      offset: `${kept.length}`,
      limit: `${limit}`,
    });
    try {
      const answer = await get(`${base}?${query}`);
      if (turn !== latest) return;
      entries = [...kept, ...answer[source.noun]];
      redraw(list, ...entries.map(item));
      redraw(offered, ...answer.examples.map(example));
      examples.hidden = !answer.examples.length;
      mark(current);
      redraw(footer, ending(answer.total), damagedFiles(answer.damaged));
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
    return !total && el("p", { class: "hint" }, source.whyEmpty());
  }

  /** @param {Entry} entry */
  function item(entry) {
    const { id, created, status } = entry;
    const { title, kind, tip } = source.describe(entry);
    const time = new Date(created);
    const about = [kind, Number.isNaN(time.getTime()) ? created : moment.format(time)];
    const tone = status === "running" ? "live" : status === "failed" ? "bad" : "warn";
    const link = el(
      "a",
      { href: address(source.page, id), title: tip, "data-id": id, "data-focus": id },
      el("span", { class: "title" }, title),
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
  addEventListener("focus", () => element.isConnected && refresh());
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
