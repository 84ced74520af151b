// Choosing what the harness asks: a shipped suite, one of the user's own, or the speed protocol.

import { get, messageOf, post } from "./api.js";
import { announce, button, counted, el, field, notice, redraw, select } from "./dom.js";

/** @import { Suite } from "./types.js" */

/** @type {Suite} */
export const SPEED = {
  id: "speed",
  name: "speed",
  about: "Times each model alone: tokens a second, time to the first token, loading and memory.",
};
const USUAL = "basics";
const OWN = "own/";
const SAMPLE = `prompt,expected
What is 17 times 23?,391
What is the capital of Australia?,Canberra
Is 91 a prime number?,no
`;

/**
 * @param {string} wanted the id to start on
 * @param {(suite: Suite) => void} onChoose
 */
export function createSuitePicker(wanted, onChoose) {
  const menu = select([["", "Loading…"]], "", choose, { "aria-label": "Suite" });
  const file = el("input", {
    type: "file",
    accept: ".json,.jsonl,.csv,.tsv,.gz",
    hidden: true,
    onchange: upload,
  });
  const uploadButton = button("Upload…", () => file.click(), {
    title: "Your own questions and answers, as CSV, TSV, JSON or JSON Lines",
  });
  const [about, problem] = [el("div", { class: "stack" }), el("div", { class: "stack" })];
  const sample = { href: `data:text/csv,${encodeURIComponent(SAMPLE)}`, download: "questions.csv" };
  const howTo = el(
    "p",
    { class: "hint" },
    "To ask your own questions, upload a spreadsheet saved as CSV, with the columns ",
    el("code", {}, "prompt"),
    " and ",
    el("code", {}, "expected"),
    ". ",
    el("a", sample, "Download a sample"),
  );
  /** @type {Suite[]} */
  let suites = [];
  let latest = 0;

  /** @param {string} [id] the one to choose */
  async function refresh(id) {
    wanted = id ?? wanted;
    const turn = ++latest;
    try {
      const answer = await get("/api/suites");
      if (turn !== latest) return; // it may lack a suite that was uploaded meanwhile
      suites = [...answer.suites, SPEED];
    } catch (error) {
      const retry = button("Retry", () => refresh());
      redraw(problem, notice(messageOf(error), "warn"), retry);
      return;
    }
    const own = suites.filter((suite) => suite.id.startsWith(OWN));
    const shipped = suites.filter((suite) => suite !== SPEED && !own.includes(suite));
    redraw(menu, group("Yours", own), group("Shipped", shipped), group("Timing", [SPEED]));
    choose(wanted);
  }

  /** @param {string} id */
  function choose(id) {
    const find = (/** @type {string} */ sought) => suites.find((each) => each.id === sought);
    const suite = find(id) ?? find(USUAL) ?? SPEED;
    menu.value = wanted = suite.id;
    howTo.hidden = suite.id.startsWith(OWN);
    redraw(problem);
    redraw(
      about,
      suite.about && el("p", { class: "hint" }, suite.about),
      ...(suite.warnings ?? []).map((text) => notice(text, "warn")),
      suite.error && notice(suite.error, "bad"),
      preview(suite),
    );
    onChoose(suite);
  }

  async function upload() {
    const [chosen] = file.files ?? [];
    if (!chosen) return;
    redraw(problem, notice(`Reading ${chosen.name}…`));
    try {
      const suite = await post(`/api/suites?name=${encodeURIComponent(chosen.name)}`, chosen);
      await refresh(suite.id);
      about.querySelector("details")?.setAttribute("open", "");
      announce(`Uploaded ${suite.name}.`);
    } catch (error) {
      redraw(problem, notice(messageOf(error), "bad"));
    }
    file.value = ""; // so that the same file, once mended, can be chosen again
  }

  return {
    control: el("div", { class: "suite" }, field("Suite", menu), uploadButton, file),
    notes: el("div", { class: "stack" }, problem, about, howTo),
    refresh,
  };
}

/**
 * How the suite was read, to check before any time is spent on it.
 * @param {Suite} suite
 */
function preview({ cases = 0, checks = {}, preview = [] }) {
  const uses = Object.entries(checks).map(([check, count]) => `${count} × ${check}`);
  const title = cases > preview.length ? `The first ${preview.length} cases` : "The cases";
  const head = ["Case", "Prompt", "Passes with"].map((text) => el("th", { scope: "col" }, text));
  const rows = preview.map(({ id, prompt, check }) =>
    el("tr", {}, el("td", {}, id), el("td", {}, prompt), el("td", {}, el("code", {}, check))),
  );
  const table = el("table", {}, el("thead", {}, el("tr", {}, ...head)), el("tbody", {}, ...rows));
  return (
    rows.length > 0 &&
    el(
      "details",
      { class: "fold aside preview" },
      el("summary", {}, `${title}, as read`),
      el("div", { class: "scroll", tabindex: 0 }, table),
      uses.length > 0 && el("p", { class: "hint" }, `Checks in all: ${uses.join(", ")}.`),
    )
  );
}

/**
 * @param {string} label
 * @param {Suite[]} suites
 */
function group(label, suites) {
  const options = suites.map(({ id, name, cases, error }) => {
    const size = error ? "can't be read" : cases && counted(cases, "case");
    // Two of the user's files may hold suites of one name.
    const shown = id.startsWith(OWN) ? id.slice(OWN.length) : name;
    return el("option", { value: id }, size ? `${shown} · ${size}` : shown);
  });
  return options.length > 0 && el("optgroup", { label }, ...options);
}
