// The Arena: two answers without names, a vote, then the names and the ratings.

import { get, messageOf, post } from "./api.js";
import { all, announce, button, el, notice, redraw } from "./dom.js";
import { createFetchedView } from "./fetched-view.js";
import { createKeyedButtons, keyed } from "./keyed-buttons.js";
import { address } from "./router.js";
import { clearTree, showView } from "./tree.js";
import { counted } from "./wording.js";

/** @import { Page } from "./router.js" */

/**
 * Each choice's keyboard shortcut is its first letter.
 * @type {Record<string, string>}
 */
const CHOICES = { left: "Left", tie: "Tie", both_bad: "Both bad", right: "Right" };
const NOT_COUNTED = "That vote was not counted: you had already voted on the pair, and the first vote stands.";

/**
 * Its addresses are #/arena, and #/arena/<id> for one result's pairs.
 * @returns {Page}
 */
export function createArenaPage() {
  const ratings = createFetchedView("/api/arena");
  const [tree, problem] = [el("div", { class: "pair" }), el("div", { class: "stack" })];
  const { element: ballot, press } = createKeyedButtons("Your vote");
  const left = el("small");
  const about = el("p", { class: "hint" });
  const toPick = el("a", { class: "button" }, "Stop and see the pick");
  const ratingsHeader = el("header", {}, el("h1", {}, "Ratings"), ratings.links);
  const element = el(
    "div",
    { class: "column" },
    el("header", {}, el("div", {}, el("h1", {}, "Arena"), about), el("span", { class: "actions" }, left, toPick)),
    el("div", { class: "stack" }, tree, problem, ballot),
    ratingsHeader,
    ratings.element,
  );
  let busy = false;
  let result = "";

  /**
   * @param {() => Promise<HTMLElement | void>} action may give a notice to show
   * @param {HTMLElement} [remedy]
   */
  async function attempt(action, remedy) {
    if (busy) return;
    busy = true;
    try {
      redraw(problem, (await action()) || undefined);
    } catch (error) {
      redraw(problem, notice(messageOf(error), "bad"), remedy);
    }
    busy = false;
  }

  /** @param {string} [skipped] */
  function next(skipped) {
    const retry = button("Retry", () => next(skipped));
    return attempt(() => offer(skipped), retry);
  }

  /**
   * @param {string} [skipped]
   * @returns {Promise<void>}
   */
  async function offer(skipped) {
    const [asked, from] = [result, location.hash];
    const query = new URLSearchParams({ ...(skipped && { skip: skipped }), ...(result && { result }) });
    const { pair, left_to_vote, view } = await get(`/api/arena/pair?${query}`);
    if (asked !== result) return offer();
    if (result && !pair && from === location.hash) return location.replace(toPick.href);
    clearTree(tree); // with the names that were added to it
    showView(tree, view);
    left.textContent = pair ? `${counted(left_to_vote, "pair")} left` : "";
    if (!pair) return redraw(ballot, el("a", { class: "button", href: "#/harness" }, "Open the Harness"));
    const votes = Object.entries(CHOICES).map(([choice, label]) =>
      keyed(label, () => attempt(() => vote(pair, choice))),
    );
    redraw(ballot, ...votes, keyed("Skip", () => next(pair), "quiet"));
    if (tree.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  /**
   * @param {string} pair
   * @param {string} choice
   */
  async function vote(pair, choice) {
    const cast = await post("/api/arena/votes", { pair, choice });
    const dropped = cast.earlier ? notice(NOT_COUNTED, "warn") : undefined;
    const standing = cast.earlier ?? choice;
    if (result) return offer().then(() => dropped); // a name would give away the same answer in a later pair
    if (cast.view) showView(tree, cast.view);
    const cards = all(tree, ".cards > .card");
    ["left", "right"].forEach((side, place) => {
      cards[place]?.firstElementChild?.append(el("span", { class: "revealed" }, cast[side]));
      cards[place]?.toggleAttribute("data-chosen", side === standing);
    });
    const whose = cast.earlier ? "Your earlier vote" : "You voted";
    const said = `${whose}: ${CHOICES[standing]}. Left was ${cast.left}, and right was ${cast.right}.`;
    const onward = keyed("Next pair", () => next(), "primary");
    redraw(ballot, el("p", {}, said), onward);
    onward.focus({ preventScroll: true });
    announce(said);
    ratings.load();
    return dropped;
  }

  /** @param {string[]} parts */
  function show([, id = ""]) {
    if (id || result) {
      clearTree(tree);
      redraw(ballot);
    }
    result = id;
    toPick.href = address("harness", id);
    toPick.hidden = !id;
    ratingsHeader.hidden = ratings.element.hidden = Boolean(id);
    const names = id ? "The names show with the pick, at the end." : "The names show once you have voted.";
    about.textContent = `Two answers to one prompt, sides shuffled. ${names}`;
    addEventListener("keydown", press);
    if (!tree.firstChild) redraw(problem, el("p", { class: "hint" }, "Looking for a pair…"));
    next();
    if (!id) ratings.load();
  }

  return { element, show, hide: () => removeEventListener("keydown", press) };
}
