// `form[data-action="reply"]` adds to a saved run. What was typed is kept until it is answered.

import { get, messageOf, post } from "./api.js";
import { all, notice, within } from "./dom.js";

const FORM = 'form[data-action="reply"]';
const ANSWERED = ["answered", "cut_off", "looped"];

/**
 * @param {HTMLElement} root
 * @param {() => string} currentUrl of the run that is shown
 * @param {() => void} watchAgain
 * @returns {(ended: boolean) => Promise<void>} to call after each patch
 */
export function enableReplies(root, currentUrl, watchAgain) {
  /** @type {Map<string, string>} unsent texts, since a running run has no reply forms */
  const drafts = new Map();
  /** @type {Map<string, {key: string, text: string, calls: number}>} by run, until it ends */
  const sent = new Map();
  const keyOf = (/** @type {HTMLElement} */ form) => `${currentUrl()} ${form.dataset.seat ?? ""}`;
  let sending = false;

  root.addEventListener("input", (event) => {
    const form = within(event, FORM);
    if (form) drafts.set(keyOf(form), boxOf(form).value);
  });

  root.addEventListener("keydown", (event) => {
    const form = /** @type {HTMLFormElement | null} */ (within(event, FORM));
    if (!form || event.target !== boxOf(form)) return;
    // Safari ends the composition before the Enter that confirms it, so only keyCode 229 shows it.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    form.requestSubmit();
  });

  root.addEventListener("submit", async (event) => {
    const form = within(event, FORM);
    if (!form) return;
    event.preventDefault();
    if (sending) return;
    sending = true;
    form.querySelector(".notice")?.remove();
    await send(form).catch((error) => form.append(notice(messageOf(error), "bad")));
    sending = false;
  });

  /** @param {HTMLElement} form */
  async function send(form) {
    const [url, key, text] = [currentUrl(), keyOf(form), boxOf(form).value];
    const rounds = Number(form.querySelector("input")?.value) || null;
    const { calls } = await get(url);
    await post(`${url}/reply`, { seat: form.dataset.seat, text, rounds });
    sent.set(url, { key, text, calls: calls.length });
    drafts.delete(key);
    if (url === currentUrl()) watchAgain();
  }

  function restore() {
    for (const form of all(root, FORM)) {
      const text = drafts.get(keyOf(form)) ?? "";
      if (boxOf(form).value !== text) boxOf(form).value = text;
    }
  }

  return async (ended) => {
    restore();
    const url = currentUrl();
    const reply = sent.get(url);
    if (!ended || !reply) return;
    sent.delete(url);
    const form = all(root, FORM).find((each) => keyOf(each) === reply.key);
    if (form && document.activeElement === document.body) boxOf(form).focus();
    /** @type {{calls: {finish: string}[]}} */
    const { calls } = await get(url).catch(() => ({ calls: [] }));
    if (calls.slice(reply.calls).some((call) => ANSWERED.includes(call.finish))) return;
    if (!drafts.get(reply.key)) drafts.set(reply.key, reply.text);
    restore();
  };
}

/** @param {HTMLElement} form */
function boxOf(form) {
  return /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));
}
