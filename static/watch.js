// Follows one record's server-sent events until it has ended.

import { get, messageOf } from "./api.js";

/** @import { Update } from "./types.js" */

/**
 * The browser reconnects by itself, and each connection opens with the whole view.
 * @param {string} url the record's
 * @param {(update: Update) => void} onUpdate
 * @param {(text: string, gaveUp: boolean) => void} onTrouble
 * @returns {() => void} stops watching
 */
export function watch(url, onUpdate, onTrouble) {
  const source = new EventSource(`${url}/events`);
  let wanted = true;
  source.onmessage = (event) => {
    /** @type {Update} */
    const update = JSON.parse(event.data);
    if (update.ended) source.close();
    onUpdate(update);
  };
  source.onerror = async () => {
    if (source.readyState !== EventSource.CLOSED) {
      onTrouble("Connection lost. Trying again: is Local LLM Bench still running?", false);
      return;
    }
    // EventSource does not expose the error's body, so fetch the record to get the reason.
    const reason = await get(url).then(
      () => "The connection was closed. Reload the page.",
      messageOf,
    );
    if (wanted) onTrouble(reason, true);
  };
  return () => {
    wanted = false;
    source.close();
  };
}
