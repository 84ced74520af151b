// What is installed and what is in memory, as last asked. Nothing here polls.

import { get, messageOf, post } from "./api.js";
import { el } from "./dom.js";

/** @import { Installed, Mode, Model, Role } from "./types.js" */

/** @type {Installed} */
export let installed = {
  models: [],
  loaded: [],
  servers: {},
  default_chains: {},
  memory: null,
  errors: [],
};
/** Whether the first answer has come. */
export let isKnown = false;

/** @type {Set<(modelsChanged: boolean) => void>} */
const listeners = new Set();
let latest = 0;

/**
 * @param {(modelsChanged: boolean) => void} listener
 * @returns {() => void} stops listening
 */
export function onModels(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function refreshModels() {
  return take(get("/api/models"));
}

/** @type {Set<() => void>} */
const checkers = new Set();

/** @param {() => void} listener called when the user has asked again, and all is well */
export function onRecovery(listener) {
  checkers.add(listener);
}

/** For the Refresh button: if all is well now, earlier error messages are cleared. */
export async function checkAgain() {
  await refreshModels();
  if (!installed.errors.length) for (const listener of checkers) listener();
}

export function unloadAll() {
  return take(post("/api/models/unload"));
}

/** @param {Promise<Installed>} asked */
async function take(asked) {
  const turn = ++latest;
  const answer = await asked.catch((error) => ({ ...installed, errors: [messageOf(error)] }));
  if (turn !== latest) return;
  const state = (/** @type {Installed} */ { models, errors }) => JSON.stringify([models, errors]);
  const changed = !isKnown || state(answer) !== state(installed);
  [installed, isKnown] = [answer, true];
  for (const listener of listeners) listener(changed);
}

/** @param {string} name */
export function findModel(name) {
  return installed.models.find((model) => model.name === name);
}

/**
 * Why a model can't take a seat, as a sentence, or "" if it can.
 * @param {string} name
 * @param {Mode} mode
 * @param {Role} role
 */
export function objection(name, mode, role) {
  const model = findModel(name);
  if (!model) return installed.models.length ? "It is not installed." : "";
  const reason = model.unsuited[mode.name]?.[role.name];
  return reason ? `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.` : "";
}

/** @param {Model} model */
export function isRemote(model) {
  return installed.servers[model.server]?.local === false;
}

/**
 * What to know before choosing a model.
 * @param {Model | undefined} model
 */
export function cautions(model) {
  const badge = (/** @type {string} */ text, /** @type {string} */ title) =>
    el("span", { class: "badge warn", title }, text);
  return [
    model &&
      isRemote(model) &&
      badge("not on this machine", "Prompts are sent to another machine."),
    model?.slow && badge("slow", "It thinks even when told not to."),
  ];
}
