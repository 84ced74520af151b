// Choosing what the harness asks: a shipped suite, one of the user's own, or the speed protocol.

import { get, messageOf, post } from "./api.js";
import { button, el, field, notice, redraw, select } from "./dom.js";
import { openOwnCases } from "./own-cases.js";
import { createSheetEditor } from "./sheet-editor.js";
import { createUploader } from "./suite-upload.js";
import { offerUndo, toast } from "./toasts.js";
import { createCheckSwitch } from "./user-check.js";
import { counted } from "./wording.js";

/** @import { Mode, Suite } from "./types.js" */

/** @type {Suite} */
export const SPEED = {
  id: "speed",
  name: "speed",
  about: "Times each model alone: tokens a second, time to the first token, loading and memory.",
};
const USUAL = "basics";
const OWN = "own/";
const MINE = `${OWN}mine.json`;
const SAMPLE = `prompt,expected
What is 17 times 23?,391
What is the capital of Australia?,Canberra
Is 91 a prime number?,no
`;

/**
 * @param {string} wanted the id to start on
 * @param {(suite: Suite) => void} onChoose also called when the chosen one has changed
 */
export function createSuitePicker(wanted, onChoose) {
  const menu = select([["", "Loading…"]], "", pick, { "aria-label": "Suite" });
  const [about, problem] = [el("div", { class: "stack" }), el("div", { class: "stack" })];
  const below = el("div", { class: "stack" });
  const uploader = createUploader(() => suites.find(({ id }) => id === wanted), showUploaded);
  const editor = createSheetEditor((changed) => {
    suites = suites.map((suite) => (suite.id === changed.id ? changed : suite));
    if (changed.id === wanted) show();
  });
  const ownCheck = createCheckSwitch(() => {
    if (menu.value) show(); // it is empty while the list loads
  });
  const deleteButton = button("Delete", () => remove(wanted), {
    "aria-label": "Delete this suite",
    "data-removes": true,
    hidden: true,
  });
  const chosen = el("div", { class: "stack" }, about, editor.element, below);
  const sample = { href: `data:text/csv,${encodeURIComponent(SAMPLE)}`, download: "questions.csv" };
  const howTo = el(
    "p",
    { class: "hint" },
    "To try your own task, upload or drop a spreadsheet, such as one with the columns ",
    el("code", {}, "prompt"),
    " and ",
    el("code", {}, "expected"),
    ". ",
    el("a", sample, "Download a sample"),
  );
  /** @type {Suite[]} */
  let suites = [];
  let latest = 0;
  let loading = Promise.resolve();

  /** @param {string} [id] the one to choose */
  function refresh(id) {
    wanted = id ?? wanted;
    if (wanted !== menu.value) {
      redraw(menu, el("option", { value: "" }, "Loading…"));
      chosen.hidden = deleteButton.hidden = true;
    }
    return (loading = load(++latest));
  }

  /**
   * @param {number} turn
   * @returns {Promise<void>}
   */
  async function load(turn) {
    try {
      await editor.saved();
      const answer = await get("/api/suites");
      if (turn !== latest) return loading; // it may lack a suite that was uploaded meanwhile
      suites = [...answer.suites, SPEED];
    } catch (error) {
      const retry = button("Retry", () => refresh());
      redraw(problem, notice(messageOf(error), "warn"), retry);
      return;
    }
    show();
  }

  /** @param {string} id */
  function pick(id) {
    wanted = id;
    uploader.clear();
    show();
  }

  /** @param {string} id */
  async function remove(id) {
    try {
      await editor.saved();
      const older = await post(`/api/suites/${encodeURIComponent(id)}/delete`);
      const undo = async () => refresh((await post("/api/suites/restore", older)).id);
      offerUndo(`Deleted the suite ${id.slice(OWN.length)}. Its results are kept.`, undo);
      uploader.clear();
      await refresh(USUAL);
    } catch (error) {
      toast(`Not deleted. ${messageOf(error)}`, "bad");
    }
  }

  /** @param {string} id */
  async function showUploaded(id) {
    await refresh(id);
    editor.element.open = true;
  }

  function show() {
    const find = (/** @type {string} */ sought) => suites.find((each) => each.id === sought);
    const suite = ownCheck.follow(find(wanted) ?? find(USUAL) ?? SPEED);
    const listed = suites.map((each) => (each.id === suite.id ? suite : each));
    const own = listed.filter(({ id }) => id.startsWith(OWN));
    const shipped = listed.filter((each) => each !== SPEED && !own.includes(each));
    redraw(menu, group("Yours", own), group("Shipped", shipped), group("Timing", [SPEED]));
    menu.value = wanted = suite.id;
    chosen.hidden = false;
    howTo.hidden = suite.id.startsWith(OWN);
    deleteButton.hidden = !suite.id.startsWith(OWN);
    redraw(problem);
    redraw(
      about,
      suite.about && el("p", { class: "hint" }, suite.about),
      uploader.filesOf(suite),
      suite.id === MINE && button("Edit cases", () => openOwnCases(() => refresh(MINE))),
    );
    editor.show(suite);
    // Under the editor, so that its controls stay in place while they are being used.
    redraw(
      below,
      suite.error && !editor.showsError() && !suite.missing?.length && notice(suite.error, "bad"),
      ...(suite.warnings ?? []).map((text) => notice(text, "warn")),
      preview(suite),
    );
    onChoose(suite);
  }

  /** Waits until the suite that was asked for is shown, and the server has all that is shown. */
  async function settled() {
    await uploader.done();
    const asked = wanted;
    await loading;
    await editor.saved();
    if (!menu.value || (asked && asked !== menu.value)) {
      throw new Error("Nothing was run, because that suite could not be opened.");
    }
  }

  return {
    control: el("div", { class: "suite" }, field("Suite", menu), ...uploader.controls, deleteButton),
    notes: el("div", { class: "stack" }, problem, uploader.news, chosen, howTo, ownCheck.element),
    refresh,
    requestBody: ownCheck.requestBody,
    showRule: editor.showRule,
    settled,
  };
}

/**
 * The modes that a suite can be run in.
 * @param {Suite} suite
 * @param {[Mode, ...Mode[]]} modes the first is the one in which a model just gets the prompt
 */
export function modesFor(suite, modes) {
  if (suite === SPEED) return [modes[0]];
  if (suite.mode) return modes.filter((mode) => mode.name === suite.mode);
  return modes.filter(
    (mode) =>
      mode.scored &&
      (suite.folders ? mode.takes_files : mode.has_tab && Boolean(mode.photos) === Boolean(suite.photos)) &&
      (mode.checks_answers || suite.ungraded),
  );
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
    const size = error ? "not ready" : cases && counted(cases, "case");
    // Two of the user's files may hold suites of one name.
    const shown = id.startsWith(OWN) ? id.slice(OWN.length) : name;
    return el("option", { value: id }, size ? `${shown} · ${size}` : shown);
  });
  return options.length > 0 && el("optgroup", { label }, ...options);
}
