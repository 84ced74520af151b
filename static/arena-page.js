// The Arena: two answers without names, a vote, then the names and the ratings.

import { get, messageOf, post } from "./api.js";
import { all, announce, button, counted, el, notice, redraw } from "./dom.js";
import { createFetchedView } from "./fetched-view.js";
import { clearTree, showView } from "./tree.js";

/** @import { Page } from "./router.js" */

/** Each one's key is its first letter. */
const CHOICES = { left: "Left", tie: "Tie", both_bad: "Both bad", right: "Right" };

/** @returns {Page} */
export function createArenaPage() {
  const ratings = createFetchedView("/api/arena");
  const [tree, problem] = [el("div", { class: "pair" }), el("div", { class: "stack" })];
  const ballot = el("div", { class: "ballot", role: "group", "aria-label": "Your vote" });
  const left = el("small");
  const about = "Two answers to one prompt, sides shuffled. The names show once you have voted.";
  const element = el(
    "div",
    { class: "column" },
    el("header", {}, el("div", {}, el("h1", {}, "Arena"), el("p", { class: "hint" }, about)), left),
    el("div", { class: "stack" }, tree, problem, ballot),
    el("header", {}, el("h1", {}, "Ratings"), ratings.links),
    ratings.element,
  );
  let busy = false;

  /**
   * @param {() => Promise<void>} action
   * @param {HTMLElement} [remedy]
   */
  async function attempt(action, remedy) {
    if (busy) return;
    busy = true;
    try {
      await action();
      redraw(problem);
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

  /** @param {string} [skipped] */
  async function offer(skipped) {
    const query = skipped ? `?skip=${skipped}` : "";
    const { pair, left_to_vote, view } = await get(`/api/arena/pair${query}`);
    clearTree(tree); // with the names that were added to it
    showView(tree, view);
    left.textContent = pair ? `${counted(left_to_vote, "pair")} left` : "";
    if (!pair) return redraw(ballot, el("a", { class: "button", href: "#/harness" }, "Open the Harness"));
    const votes = Object.entries(CHOICES).map(([choice, label]) =>
      keyed(label, () => attempt(() => vote(pair, choice, label))),
    );
    redraw(ballot, ...votes, keyed("Skip", () => next(pair), "quiet"));
    if (tree.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  /**
   * @param {string} pair
   * @param {string} choice
   * @param {string} label
   */
  async function vote(pair, choice, label) {
    const names = await post("/api/arena/votes", { pair, choice });
    const cards = all(tree, ".cards > .card");
    ["left", "right"].forEach((side, place) => {
      cards[place]?.firstElementChild?.append(el("span", { class: "revealed" }, names[side]));
      cards[place]?.toggleAttribute("data-chosen", side === choice);
    });
    const said = `You voted: ${label}. Left was ${names.left}, and right was ${names.right}.`;
    const onward = keyed("Next pair", () => next(), "primary");
    redraw(ballot, el("p", {}, said), onward);
    onward.focus({ preventScroll: true });
    announce(said);
    ratings.load();
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toUpperCase();
    all(ballot, "button").find((each) => each.getAttribute("aria-keyshortcuts") === key)?.click();
  }

  function show() {
    addEventListener("keydown", press);
    if (!tree.firstChild) redraw(problem, el("p", { class: "hint" }, "Looking for a pair…"));
    next();
    ratings.load();
  }

  // A double click must not land on the button that has taken the first one's place.
  ballot.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  return { element, show, hide: () => removeEventListener("keydown", press) };
}

/**
 * A button that its first letter also presses.
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [look]
 */
function keyed(label, action, look) {
  const key = label.charAt(0);
  const control = button(label, action, { class: look, "aria-keyshortcuts": key, "data-focus": key });
  control.append(el("kbd", { "aria-hidden": true }, key));
  return control;
}
