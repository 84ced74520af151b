// "In memory now", and the warning for a chain that is too large.

import { button, el, notice, redraw } from "./dom.js";
import {
  checkAgain,
  findModel,
  installed,
  isKnown,
  isRemote,
  onModels,
  unloadAll,
} from "./models.js";
import { sizeText } from "./wording.js";

// The rest goes to the system, other programs and the models' contexts.
const SHARE_FOR_WEIGHTS = 0.75;

export function createMemoryPanel() {
  const content = el("div", { "aria-live": "polite" });
  const unload = button("Unload all", () => busy("Unloading…", unloadAll), { class: "quiet" });
  const refresh = button("Refresh", () => busy("Looking…", checkAgain), { class: "quiet" });

  /**
   * @param {string} text
   * @param {() => unknown} work
   */
  function busy(text, work) {
    redraw(content, el("p", { class: "hint" }, text));
    work();
  }

  function draw() {
    const rows = installed.loaded.map(({ model, size }) =>
      el(
        "li",
        { class: "line" },
        el("span", { class: "name" }, model),
        el("small", {}, sizeText(size)),
      ),
    );
    const empty = Object.keys(installed.servers).length
      ? "Nothing is loaded."
      : "No server to ask.";
    redraw(
      content,
      rows.length
        ? el("ul", {}, ...rows)
        : el("p", { class: "hint" }, isKnown ? empty : "Looking…"),
    );
  }

  onModels(draw);
  draw();
  const header = el("header", {}, el("h2", {}, "In memory now"), unload, refresh);
  return el("section", { class: "panel memory", "aria-label": "In memory now" }, header, content);
}

/** @param {string[]} names the chain's models; copies share one load */
export function memoryWarning(names) {
  const sizes = [...new Set(names)].map(findModel).map((m) => (m && !isRemote(m) && m.size) || 0);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  if (!installed.memory || total <= installed.memory * SHARE_FOR_WEIGHTS) return null;
  const amounts = `${sizeText(total)} of this machine's ${sizeText(installed.memory)}`;
  const text =
    sizes.filter(Boolean).length > 1
      ? `These models probably won't fit in memory together (${amounts}). They will take turns loading, which is slower.`
      : `This model probably won't fit in memory (${amounts}). Choose a smaller one.`;
  return notice(text, "warn");
}
