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
  /** @type {Suite[]} */
  let suites = [];

  /** @param {string} [id] the one to choose */
  async function refresh(id) {
    wanted = id ?? wanted;
    try {
      suites = [...(await get("/api/suites")).suites, SPEED];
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
    redraw(problem);
    redraw(
      about,
      suite.about && el("p", { class: "hint" }, suite.about),
      ...(suite.warnings ?? []).map((text) => notice(text, "warn")),
      suite.error && notice(suite.error, "bad"),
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
      announce(`Uploaded ${suite.name}.`);
    } catch (error) {
      redraw(problem, notice(messageOf(error), "bad"));
    }
    file.value = ""; // so that the same file, once mended, can be chosen again
  }

  return {
    control: el("div", { class: "suite" }, field("Suite", menu), uploadButton, file),
    notes: el("div", { class: "stack" }, about, problem),
    refresh,
  };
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
