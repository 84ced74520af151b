// On a server started with --check: whether the user's own check grades this run.

import { get } from "./api.js";
import { el } from "./dom.js";

/** @import { Suite } from "./types.js" */

/** @param {() => void} onChange */
export function createCheckSwitch(onChange) {
  const box = el("input", { type: "checkbox", onchange: onChange });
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
      if (check) onChange();
    },
    () => {},
  );

  return {
    element,
    /**
     * @param {Suite} chosen a shipped suite is graded by its own checks unless the user asks
     * @returns {Suite} as it will be run
     */
    follow(chosen) {
      if (chosen.id !== suite?.id) box.checked = chosen.id.startsWith("own/");
      suite = chosen;
      element.hidden = !isOffered();
      return isOffered() && box.checked ? gradedBy(file.textContent ?? "", chosen) : chosen;
    },
    requestBody: () => (isOffered() ? { use_check: box.checked } : {}),
  };
}

/**
 * @param {string} check the file's name
 * @param {Suite} suite
 * @returns {Suite}
 */
function gradedBy(check, suite) {
  const read = suite.with_own_check ?? suite;
  return {
    ...read,
    id: suite.id,
    checks: {},
    labels: [],
    preview: read.preview?.map((each) => ({ ...each, check })),
    prompts: read.prompts?.map((each) => ({ ...each, check: `What ${check} passes.` })),
  };
}
