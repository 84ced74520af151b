// The user's own grades and keys: the walk through unsure grades, and a cell's buttons.

import { get, messageOf, post } from "./api.js";
import { dialogForm, openDialog } from "./dialog.js";
import { announce, el, field, notice, redraw, within } from "./dom.js";
import { createKeyedButtons, keyed } from "./keyed-buttons.js";
import { clearTree, showView } from "./tree.js";
import { counted } from "./wording.js";

/** @import { ViewNode } from "./types.js" */

/**
 * @typedef {object} Answer one that any number of setups gave to a case
 * @property {string} case
 * @property {string} answer its id
 * @property {string} outcome
 * @property {boolean} sure
 * @property {boolean} by_user
 * @property {string | null} key
 * @property {ViewNode[]} view
 */
/** @typedef {{case: string, grades?: Record<string, string | null>, key?: string}} Decision */
/** @typedef {(decision: Decision) => Promise<Answer[]>} Decide gives the case's answers anew */

/**
 * Each decision is saved at once. The first makes a revision, and those that follow on this page
 * go into the same one.
 * @param {() => string} currentId of the result that is shown
 * @param {(id: string) => void} onRevised
 */
export function createReview(currentId, onRevised) {
  const url = () => `/api/harness/${encodeURIComponent(currentId())}/review`;
  let ownRevision = "";

  /** @type {Decide} */
  async function decide(decision) {
    const from = currentId();
    const { id, answers } = await post(url(), { ...decision, amend: from === ownRevision });
    ownRevision = id;
    if (from === currentId()) onRevised(id);
    return answers;
  }

  /**
   * @param {HTMLElement} tree a cell's
   * @param {() => void} onDecided
   */
  function enableCell(tree, onDecided) {
    const problem = el("div");
    let busy = false;
    tree.addEventListener("click", async (event) => {
      const pressed = within(event, '[data-action="grade"], [data-action="key"]');
      if (!pressed || busy) return;
      const { action, case: id = "", answer = "", outcome, value = "" } = pressed.dataset;
      if (action === "key") return askForKey(value, (key) => decide({ case: id, key }).then(onDecided));
      busy = true;
      problem.remove();
      await decide({ case: id, grades: { [answer]: outcome || null } }).then(onDecided, (error) => {
        redraw(problem, notice(messageOf(error), "bad"));
        pressed.parentElement?.after(problem);
      });
      busy = false;
    });
  }

  return { enableCell, open: async () => walk((await get(url())).answers, decide) };
}

/**
 * @param {Answer[]} answers
 * @param {Decide} decide
 */
function walk(answers, decide) {
  const [count, tree, problem] = [el("p", { class: "hint" }), el("div", { class: "review" }), el("div")];
  const buttons = createKeyedButtons("Your grade");
  const content = el("div", { class: "stack" }, count, tree, problem, buttons.element);
  const dialog = openDialog("Review", "wide", content);
  dialog.classList.add("opaque");
  let place = 0;
  // A key that is pressed while a grade is being saved is meant for an answer not yet seen.
  let busy = false;

  function draw() {
    const now = answers[place];
    const left = answers.filter(({ sure }) => !sure).length;
    const back = place > 0 && keyed("Back", () => move(place - 1), "quiet");
    count.textContent = now
      ? `Answer ${place + 1} of ${answers.length}. Is it right? Each decision is saved at once.`
      : `That was the last. ${left ? `Still unsure: ${counted(left, "answer")}.` : "No grade is unsure now."}`;
    announce(count.textContent);
    clearTree(tree);
    if (now) showView(tree, now.view);
    const choices = now
      ? [
          keyed("Right", () => grade(now, "pass")),
          keyed("Wrong", () => grade(now, "fail")),
          now.by_user && keyed("Undo", () => grade(now, null), "quiet"),
          now.key !== null && keyed("Correct the key", () => correct(now), "quiet"),
          back,
          keyed("Skip", () => move(place + 1), "quiet"),
        ]
      : [back, keyed("Done", () => dialog.close(), "primary")];
    redraw(buttons.element, ...choices);
    // Not on a button, where Enter or Space would give a grade by accident.
    content.focus({ preventScroll: true });
    content.parentElement?.scrollTo(0, 0);
  }

  /** @param {number} to */
  function move(to) {
    if (busy) return;
    place = Math.max(0, Math.min(to, answers.length));
    draw();
  }

  /**
   * @param {Decision} decision
   * @param {boolean} onward to the next that is unsure, if this one no longer is
   */
  async function save(decision, onward) {
    const fresh = await decide(decision);
    // A corrected key can put an answer in doubt that was sure before.
    const doubted = fresh.filter(({ answer, sure }) => !sure && !answers.some((old) => old.answer === answer));
    answers = answers.map((old) => fresh.find(({ answer }) => answer === old.answer) ?? old);
    answers.splice(place + 1, 0, ...doubted);
    while (onward && answers[place]?.sure) place += 1;
    redraw(problem);
    draw();
  }

  /**
   * @param {Answer} now
   * @param {string | null} outcome
   */
  async function grade(now, outcome) {
    if (busy) return;
    busy = true;
    await save({ case: now.case, grades: { [now.answer]: outcome } }, outcome !== null).catch((error) =>
      redraw(problem, notice(messageOf(error), "bad")),
    );
    busy = false;
  }

  /** @param {Answer} now */
  function correct(now) {
    if (busy) return;
    const asking = askForKey(now.key ?? "", (key) => save({ case: now.case, key }, false));
    asking.addEventListener("close", () => content.focus());
  }

  content.tabIndex = -1;
  dialog.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.altKey) move(place + step);
    else buttons.press(event);
  });
  draw();
}

/**
 * @param {string} key as it stands
 * @param {(key: string) => Promise<unknown>} save
 */
function askForKey(key, save) {
  // A one-line box would drop a key's line breaks.
  const box = el(key.includes("\n") ? "textarea" : "input", { required: true, autofocus: true });
  box.value = key;
  const about =
    "Every answer to this case is graded again, and no model is asked. The suite's file is left as it is.";
  const send = () => save(box.value).then(() => dialog.close());
  const fields = [field("Right answer", box), el("p", { class: "hint" }, about)];
  const dialog = openDialog("Correct the key", "narrow", dialogForm("Save", send, ...fields));
  box.select();
  return dialog;
}
