// The options that the server declares, where a form shows each, and what they add up to.

import { isInForce } from "./settings.js";
import { excerpt } from "./wording.js";

/** @import { Declared, Setting, Values } from "./types.js" */

/** @type {Declared} filled from `GET /api/modes` before any form is drawn */
export const declared = { run: [], seat: [], harness: [], speed: [] };

/** @param {Setting[]} settings */
export function onPage(settings) {
  return settings.filter(({ shown }) => shown !== "never");
}

/**
 * Those that a form has in view, and those that it folds away.
 * @param {Setting[]} settings
 * @param {boolean} isTeam
 */
export function placed(settings, isTeam) {
  return {
    usual: settings.filter(({ shown }) => shown === "usual" || (shown === "team" && isTeam)),
    folded: settings.filter(({ shown }) => shown === "folded"),
  };
}

/**
 * Those that differ from their defaults. The rest are left to the suite and the server, so that
 * the result shares a board with one that the terminal made.
 * @param {Setting[]} settings
 * @param {Values} values
 * @returns {Values}
 */
export function changed(settings, values) {
  const differs = (/** @type {Setting} */ { name, default: fallback }) =>
    JSON.stringify(values[name] ?? fallback) !== JSON.stringify(fallback);
  const found = settings.filter((each) => isInForce(each, values) && differs(each));
  return Object.fromEntries(found.map(({ name }) => [name, values[name]]));
}

/**
 * What is set, for the heading of a closed fold.
 * @param {Setting[]} settings
 * @param {Values} values
 */
export function summaryOf(settings, values) {
  const set = changed(settings, values);
  const spelled = (/** @type {Setting} */ { name, label, kind, choices }) => {
    if (kind === "switch") return set[name] ? label : `${label}: no`;
    return `${label}: ${excerpt(String((kind === "choice" && choices[set[name]]) || set[name]), 60)}`;
  };
  return settings
    .filter(({ name }) => name in set)
    .map(spelled)
    .join(" · ");
}
