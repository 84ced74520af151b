// Reads `[data-speak]` messages aloud. Only on-device voices are used: the others send text away.

import { all, button } from "./dom.js";

const synthesis = /** @type {SpeechSynthesis | undefined} */ (globalThis.speechSynthesis);

/** The on-device voices, those in the user's language first. */
export function localVoices() {
  const language = navigator.language.slice(0, 2);
  const foreign = (/** @type {SpeechSynthesisVoice} */ v) => Number(!v.lang.startsWith(language));
  const voices = synthesis?.getVoices().filter((voice) => voice.localService) ?? [];
  return voices.sort((a, b) => foreign(a) - foreign(b));
}

/** @param {() => void} listener browsers list their voices some time after loading */
export function onVoices(listener) {
  synthesis?.addEventListener("voiceschanged", listener);
}

/**
 * @param {HTMLElement} root
 * @param {(text: string) => void} complain
 */
export function createReader(root, complain) {
  /** @type {WeakSet<Element>} */
  let heard = new WeakSet();
  /** @type {SpeechSynthesisUtterance | null} */
  let speaking = null;
  let on = false;
  const unheard = () => all(root, "[data-speak]").find((message) => !heard.has(message));
  const toggle = button("Read aloud", () => turn(!on), { "aria-pressed": "false", hidden: true });

  /** @param {boolean} wanted */
  function turn(wanted) {
    on = wanted && localVoices().length > 0;
    if (wanted && !on)
      complain("This browser has no on-device voice. Add one in the system's speech settings.");
    toggle.setAttribute("aria-pressed", String(on));
    if (speaking) {
      speaking = null;
      synthesis?.cancel();
    }
    if (!unheard()) heard = new WeakSet();
    update();
  }

  function update() {
    toggle.hidden = !root.querySelector("[data-speak]");
    const message = on && !speaking && unheard();
    const voice = message && voiceFor(message);
    if (!message || !voice) return;
    const utterance = new SpeechSynthesisUtterance(message.dataset.speak);
    utterance.voice = voice;
    utterance.lang = voice.lang;
    utterance.onend = utterance.onerror = () => {
      if (speaking !== utterance) return;
      heard.add(message);
      speaking = null;
      update();
    };
    speaking = utterance;
    synthesis?.speak(utterance);
  }

  return { toggle, update, stop: () => turn(false) };
}

/**
 * The seat's own voice if this device has it, else one that goes by its colour.
 * @param {HTMLElement} message
 */
function voiceFor(message) {
  const voices = localVoices();
  const own = voices.find((voice) => voice.name === message.dataset.voice);
  const alike = voices.filter((voice) => voice.lang.slice(0, 2) === voices[0]?.lang.slice(0, 2));
  return own ?? alike[Number(message.dataset.colour ?? 0) % alike.length];
}
