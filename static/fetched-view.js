// A view that is fetched once instead of streamed, with links to the same figures as files.

import { get, messageOf } from "./api.js";
import { button, el, notice, redraw } from "./dom.js";
import { showView } from "./tree.js";

/** @param {string} route one that takes `?format=` view, json or csv */
export function createFetchedView(route) {
  const state = el("div", { class: "stack" }, el("p", { class: "hint" }, "Loading…"));
  const tree = el("div");
  const json = el("a", { class: "button", target: "_blank", rel: "noopener" }, "Open JSON");
  const csv = el("a", { class: "button", download: true }, "Download CSV");
  let latest = 0;

  /** @param {Record<string, string>} [query] */
  async function load(query = {}) {
    const turn = ++latest;
    const url = (/** @type {string} */ format) =>
      `${route}?${new URLSearchParams({ ...query, format })}`;
    [json.href, csv.href] = [url("json"), url("csv")];
    try {
      const { view } = await get(url("view"));
      if (turn !== latest) return;
      showView(tree, view);
      redraw(state);
    } catch (error) {
      if (turn !== latest) return;
      const retry = button("Retry", () => load(query));
      showView(tree, []); // what was shown is not the answer to this query
      redraw(state, notice(messageOf(error), "bad"), retry);
    }
  }

  return {
    element: el("div", { class: "stack" }, state, tree),
    links: el("span", { class: "actions" }, json, csv),
    load,
  };
}
