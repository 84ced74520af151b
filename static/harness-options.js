// The harness's own options, and the keys of a request that they add up to.

import { OPTIONS } from "./composer.js";
import { installed } from "./models.js";
import { applies, setting } from "./settings.js";

/** @import { Setting, Values } from "./types.js" */
/** @typedef {{usual: Setting[], rare: Setting[]}} Options */

/** @type {Options} */
export const SPEED_OPTIONS = {
  usual: [
    setting("prompt_tokens", "Prompt sizes, in tokens", "text", {
      default: "256",
      help: "Such as 256, 1024, 4096",
    }),
    setting("output_tokens", "Output tokens", "number", { default: 128, least: 1, most: 131072 }),
    setting("warmups", "Warm-ups", "number", { default: 3, most: 100 }),
    setting("samples", "Samples", "number", { default: 5, least: 1, most: 100 }),
  ],
  rare: [],
};

/**
 * @param {boolean} isTeam
 * @returns {Options}
 */
export function scoreOptions(isTeam) {
  const judges = installed.models.filter((model) => model.capabilities.includes("completion"));
  const names = judges.map((model) => model.name);
  const equalCost = setting("equal_cost", "Equal cost", "switch", {
    default: false,
    help: "Adds the best member, asked as many times as the team made calls, then voted.",
  });
  return {
    usual: [
      setting("limit", "Limit", "number", { least: 1, most: 1e6, blank: "all" }),
      setting("repeats", "Repeats", "number", { default: 1, least: 1, most: 100 }),
      ...(isTeam ? [equalCost] : []),
    ],
    rare: [
      ...OPTIONS,
      setting("order", "Ask", "choice", {
        default: "model",
        choices: { model: "Model by model: fewest loads", case: "Case by case: scores come early" },
      }),
      setting("cold", "Unload before every case", "switch", { default: false }),
      setting("judge", "Judge", "choice", {
        default: "",
        help: "A model whose opinion is shown beside the checks.",
        choices: { "": "None", ...Object.fromEntries(names.map((name) => [name, name])) },
      }),
      setting("judge_by", "Judge by", "choice", {
        default: "rubric",
        choices: { rubric: "The case's rubric", reference: "Its reference answer" },
        when: { judge: names },
      }),
    ],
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
  const differs = (/** @type {Setting} */ { name, when, default: fallback }) =>
    applies(when, values) && JSON.stringify(values[name] ?? fallback) !== JSON.stringify(fallback);
  return Object.fromEntries(settings.filter(differs).map(({ name }) => [name, values[name]]));
}

/** @param {Values} values */
export function protocolOf(values) {
  const protocol = changed(SPEED_OPTIONS.usual, values);
  if (!("prompt_tokens" in protocol)) return protocol;
  const sizes = protocol.prompt_tokens.split(/[\s,]+/).filter(Boolean).map(Number);
  if (!sizes.every(Number.isSafeInteger)) {
    throw new Error("Give the prompt sizes as whole numbers, such as 256, 1024, 4096.");
  }
  return { ...protocol, prompt_tokens: sizes };
}
