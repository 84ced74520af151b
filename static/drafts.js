// What the user has set up in a tab, and the request that is made from it.

import { findModel, installed, objection } from "./models.js";
import { declared, onPage } from "./options.js";
import { applies, valuesInForce, withDefaults } from "./settings.js";
import { recall } from "./storage.js";

/** @import { Draft, Mode, Role, Seat } from "./types.js" */

/**
 * @param {Mode} mode
 * @param {string} key where this browser keeps it
 * @returns {Draft}
 */
export function recallDraft(mode, key) {
  const kept = recall(key, /** @type {Partial<Draft>} */ ({}));
  const draft = { chain: null, apart: newSeat(""), prompt: "", options: {}, ...kept };
  return { ...draft, settings: withDefaults(mode.settings, kept.settings) };
}

/**
 * @param {string} model
 * @returns {Seat}
 */
export function newSeat(model) {
  return { model, temperature: 0 };
}

/**
 * A copy of a seat's model, temperature and settings.
 * @param {Seat} seat
 * @returns {Seat}
 */
export function withoutCharacter({ model, temperature, options = {} }) {
  const hasOptions = Object.keys(options).length > 0;
  return { model, temperature, ...(hasOptions && { options: structuredClone(options) }) };
}

/**
 * @param {Mode} mode
 * @param {Draft} draft
 */
export function seatsOf(mode, draft) {
  return draft.chain ?? (installed.default_chains[mode.name] ?? []).map(newSeat);
}

/**
 * @param {Mode} mode
 * @param {number} place in the chain, from 0
 */
export function roleAt(mode, place) {
  const first = place === 0 && mode.roles.find((role) => role.place === "first");
  return first || /** @type {Role} */ (mode.roles.find((role) => role.place === "rest"));
}

/** @param {Mode} mode */
export function mostSeats(mode) {
  return roleAt(mode, 1).most + Number(roleAt(mode, 0).place === "first");
}

/**
 * The role that sits apart from the chain, if these settings have one.
 * @param {Mode} mode
 * @param {Draft} draft
 */
export function apartRole(mode, draft) {
  return mode.roles.find((role) => role.place === "apart" && applies(role.when, draft.settings));
}

/**
 * The default for the role apart from the chain: the chain's largest model that suits the role.
 * @param {Mode} mode
 * @param {Role} role
 * @param {Seat[]} seats
 */
export function largestModel(mode, role, seats) {
  const suited = seats.filter((seat) => !objection(seat.model, mode, role));
  const size = (/** @type {Seat} */ seat) => findModel(seat.model)?.size ?? 0;
  return [...(suited.length ? suited : seats)].sort((a, b) => size(b) - size(a))[0]?.model ?? "";
}

/**
 * Give each seat that has none the first character that no other has.
 * @param {Mode} mode
 * @param {Seat[]} seats
 */
export function castCharacters(mode, seats) {
  seats.forEach((seat, place) => {
    if (seat.persona !== undefined) return;
    const characters = Object.entries(roleAt(mode, place).characters);
    const free = characters.find(([name]) => !seats.some((other) => other.name === name));
    if (free) [seat.name, seat.persona] = free;
  });
  return seats;
}

/**
 * The mode, chain, moderator and settings of a request to run.
 * @param {Mode} mode
 * @param {Draft} draft
 */
export function setupOf(mode, draft) {
  const seats = castCharacters(mode, seatsOf(mode, draft));
  const chain = seats.map((seat, place) => {
    const inCharacter = Object.keys(roleAt(mode, place).characters).length > 0;
    return inCharacter ? seat : withoutCharacter(seat);
  });
  const role = apartRole(mode, draft);
  const model = role && (draft.apart.model || largestModel(mode, role, seats));
  return {
    mode: mode.name,
    // With nothing to choose from, the server is left to say what is missing.
    chain: chain.length || draft.chain ? chain : null,
    moderator: model ? { ...draft.apart, model } : null,
    settings: valuesInForce(mode.settings, draft.settings),
  };
}

/**
 * The draft that would repeat a saved run.
 * @param {Mode} mode
 * @param {any} run its record
 * @returns {Draft}
 */
export function draftOf(mode, run) {
  const apart = mode.roles.find((role) => role.place === "apart")?.name;
  /** @type {Seat[][]} */
  const [chain = [], above = []] = [false, true].map((isApart) =>
    run.chain
      .filter((/** @type {any} */ seat) => (seat.role === apart) === isApart)
      .map((/** @type {any} */ { name, persona, voice, ...seat }) => ({
        ...withoutCharacter(seat),
        ...(seat.default_temperature && { temperature: "default" }),
        ...((name || persona) && { name, persona, voice }),
      })),
  );
  return {
    chain,
    apart: above[0] ?? newSeat(""),
    settings: withDefaults(mode.settings, run.settings),
    prompt: run.prompt,
    options: withDefaults(onPage(declared.run), run),
  };
}
