// On a server started with --check: whether the user's own check grades this run.

import { get } from "./api.js";
import { el } from "./dom.js";

/** @import { Suite } from "./types.js" */

export function createCheckSwitch() {
  const box = el("input", { type: "checkbox" });
  const file = el("code");
  const hint = "If ticked, your own check grades in place of the suite's checks.";
  const element = el(
    "div",
    { class: "user-check", hidden: true },
    el("label", {}, box, " Grade with ", file),
    el("p", { class: "hint" }, hint),
  );
  /** @type {Suite | undefined} */
  let suite;
  const isOffered = () => Boolean(file.textContent) && suite?.id !== "speed";

  // If the server cannot be reached, the rest of the form says so.
  get("/api/check").then(
    ({ check }) => {
      file.textContent = check ?? "";
      element.hidden = !isOffered();
    },
    () => {},
  );

  return {
    element,
    /** @param {Suite} chosen a shipped suite is graded by its own checks unless the user asks */
    follow(chosen) {
      if (chosen.id !== suite?.id) box.checked = chosen.id.startsWith("own/");
      suite = chosen;
      element.hidden = !isOffered();
    },
    requestBody: () => (isOffered() ? { use_check: box.checked } : {}),
  };
}
