// The controls inside one row of the chain: its temperature, and its character.
// `nameControls` in seat-labels.js completes each `data-label` with the seat's label.

import { button, el, select } from "./dom.js";
import { localVoices } from "./speech.js";

/** @import { Seat } from "./types.js" */

const HOTTEST = 2;

/**
 * @param {Seat} seat changed in place
 * @param {number | null} shipped the model's own temperature, if known
 * @param {() => void} onChange
 */
export function temperatureControl(seat, shipped, onChange) {
  const slider = el("input", {
    type: "range",
    min: 0,
    max: HOTTEST,
    step: 0.05,
    "data-label": "Temperature of",
  });
  const figure = el("span", { class: "figure", "aria-hidden": true });
  const title = shipped === null ? "Leave it to the server" : `It ships with ${shipped}`;
  const reset = button("Default", () => set("default"), {
    class: "quiet",
    title,
    "data-label": "Default temperature for",
  });
  const track = el(
    "span",
    { class: "track" },
    shipped !== null && el("span", { class: "tick", title }),
    slider,
  );
  track.style.setProperty("--shipped", String(Math.min((shipped ?? 0) / HOTTEST, 1)));

  /** @param {Seat["temperature"]} temperature */
  function set(temperature) {
    seat.temperature = temperature;
    show();
    onChange();
  }

  function show() {
    const isDefault = seat.temperature === "default";
    const value = seat.temperature === "default" ? shipped : seat.temperature;
    slider.value = String(value ?? HOTTEST / 2);
    slider.setAttribute(
      "aria-valuetext",
      `${value ?? "unknown"}${isDefault ? ", the default" : ""}`,
    );
    figure.textContent = value?.toFixed(2) ?? "–";
    reset.setAttribute("aria-pressed", String(isDefault));
  }

  slider.addEventListener("input", () => set(slider.valueAsNumber));
  show();
  return el(
    "div",
    { class: "line temperature" },
    el("small", { "aria-hidden": true }, "Temp"),
    track,
    figure,
    reset,
  );
}

/**
 * @param {Seat} seat changed in place
 * @param {Record<string, string>} characters personas by name
 * @param {() => void} onChange
 */
export function characterControls(seat, characters, onChange) {
  const names = Object.keys(characters);
  const presetOf = () => names.find((each) => characters[each] === seat.persona) ?? "";
  const name = el("input", {
    value: seat.name,
    placeholder: "Name",
    "data-label": "Name of",
  });
  const persona = el(
    "textarea",
    {
      rows: 2,
      placeholder: "Who is this, and how do they talk?",
      "data-label": "Persona of",
    },
    seat.persona,
  );
  const preset = select([...names.map(asChoice), ["", "Your own"]], presetOf(), choose, {
    "data-label": "Preset persona for",
  });
  const voices = new Set(
    [...localVoices().map((voice) => voice.name), seat.voice ?? ""].filter(Boolean),
  );
  const unnamed = voices.size ? "Any on-device voice" : "No on-device voice";
  const voice = select([["", unnamed], ...[...voices].map(asChoice)], seat.voice ?? "", read, {
    "data-label": "Voice of",
  });

  /** @param {string} chosen */
  function choose(chosen) {
    if (!name.value || names.includes(name.value)) name.value = chosen;
    persona.value = characters[chosen] ?? "";
    read();
  }

  function read() {
    Object.assign(seat, { name: name.value, persona: persona.value, voice: voice.value });
    preset.value = presetOf();
    onChange();
  }

  name.addEventListener("input", read);
  persona.addEventListener("input", read);
  return el("div", { class: "character" }, name, preset, persona, voice);
}

/**
 * @param {string} text
 * @returns {[string, string]}
 */
function asChoice(text) {
  return [text, text];
}
