// The Leaderboard: every saved result, filtered and priced.

import { get } from "./api.js";
import { all, el, field, redraw } from "./dom.js";
import { createFetchedView } from "./fetched-view.js";
import { recall, remember } from "./storage.js";

/** @import { Page } from "./router.js" */

const TYPING_PAUSE = 250; // milliseconds
const TIERS = {
  "": "All sizes",
  Micro: "Micro, to 1B",
  Small: "Small, 2–4B",
  Medium: "Medium, 7–8B",
  Large: "Large, 13–14B",
  XL: "XL, 30–40B",
  Flagship: "Flagship, 70B and up",
  unknown: "Size unknown",
};
/** @type {[name: string, label: string, example: string, help: string][]} */
const PRICES = [
  ["price_per_hour", "Price per hour", "0.40", "What the machine costs, in any currency"],
  ["score_floor", "Score floor", "80%", "With a price, rows above it are sorted by cost"],
  ["hosted_price_per_call", "Hosted price per call", "0.002", "To estimate the same calls hosted"],
];

/** @returns {Page} */
export function createLeaderboardPage() {
  const boards = createFetchedView("/api/leaderboard");
  const suite = el("select", { name: "suite", "aria-label": "Suite" }, new Option("All suites", ""));
  const tiers = Object.entries(TIERS).map(([value, text]) => new Option(text, value));
  const prices = PRICES.map(([name, label, example, title]) =>
    field(label, el("input", { name, title, inputmode: "decimal", placeholder: `e.g. ${example}` })),
  );
  const form = el(
    "form",
    { class: "settings", "aria-label": "Filters and prices" },
    field("Suite", suite),
    field("Tier", el("select", { name: "tier", "aria-label": "Tier" }, ...tiers)),
    ...prices,
  );
  const about = el(
    "p",
    { class: "hint" },
    "The newest result of each model on each machine. To add one, run a suite in the ",
    el("a", { href: "#/harness" }, "Harness"),
    ".",
  );
  const element = el(
    "div",
    { class: "column" },
    el("header", {}, el("div", {}, el("h1", {}, "Leaderboard"), about), boards.links),
    el("div", { class: "panel" }, form),
    boards.element,
  );
  let timer = 0;

  const kept = recall("leaderboard", /** @type {Record<string, string>} */ ({}));
  if (kept.suite) suite.add(new Option(kept.suite));
  for (const control of /** @type {HTMLInputElement[]} */ (all(form, "[name]"))) {
    control.value = kept[control.name] ?? "";
  }

  function load() {
    const given = [...new FormData(form)].filter(([, value]) => value);
    const query = Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
    remember("leaderboard", query);
    boards.load(query);
  }

  async function show() {
    load();
    /** @type {{suites: string[]}} the boards' own request reports a failure */
    const { suites } = await get("/api/leaderboard").catch(() => ({ suites: [] }));
    const chosen = suite.value;
    const options = [...new Set(["", ...suites, chosen])].map(
      (name) => new Option(name || "All suites", name, false, name === chosen),
    );
    redraw(suite, ...options);
  }

  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    timer = setTimeout(load, event.target instanceof HTMLInputElement ? TYPING_PAUSE : 0);
  });
  return { element, show, hide: () => clearTimeout(timer) };
}
