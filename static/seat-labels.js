// What each seat will be called. This follows `labels` in engine/seats.py.

import { all } from "./dom.js";
import { findModel } from "./models.js";
import { declared } from "./options.js";
import { excerpt } from "./wording.js";

/** @import { Seat } from "./types.js" */

const LONGEST_VALUE = 24;

/**
 * The model's name and its own settings, with " #2" for a copy.
 * @param {Seat[]} seats the chain, and last the one that sits apart
 */
export function labelsOf(seats) {
  const setups = seats.map((seat) => JSON.stringify([seat.model, ownSettings(seat)]));
  const names = seats.map((seat, place) => {
    const own = ownSettings(seat).map(([name, text]) => `${name}=${excerpt(text, LONGEST_VALUE)}`);
    const alike = seats.filter((_, other) => setups[other] === setups[place]);
    if (own.length && new Set(alike.map(temperatureOf)).size > 1) {
      own.push(`temperature=${temperatureOf(seat)}`);
    }
    return own.length ? `${seat.model} (${own.join(", ")})` : seat.model;
  });
  return names.map((name, place) => {
    const copy = names.slice(0, place + 1).filter((other) => other === name).length;
    return copy > 1 ? `${name} #${copy}` : name;
  });
}

/**
 * Name a row's controls after its seat: `data-label="Remove"` is read out as "Remove qwen3:8b".
 * It is done in place, because a label changes while the user types.
 * @param {HTMLElement} row
 * @param {string} label
 */
export function nameControls(row, label) {
  for (const control of all(row, "[data-label]")) {
    control.setAttribute("aria-label", `${control.dataset.label} ${label}`);
  }
}

/**
 * @param {Seat} seat
 * @returns {[string, string][]} in the order of their declaration
 */
function ownSettings({ options = {} }) {
  return declared.seat
    .filter(({ name }) => name in options)
    .map(({ name, kind }) => {
      const value = options[name];
      return [name, kind === "decimal" ? rounded(value) : String(value).trim()];
    });
}

/** @param {Seat} seat */
function temperatureOf({ model, temperature }) {
  const value = temperature === "default" ? findModel(model)?.temperature : temperature;
  return value == null ? "default" : rounded(value);
}

/** @param {number} value */
function rounded(value) {
  return String(Number(Number(value).toPrecision(6)));
}
