// Starts the page.

import { get, messageOf } from "./api.js";
import { createArenaPage } from "./arena-page.js";
import { button, byId, el, guardRemovals, notice, redraw } from "./dom.js";
import { createHarnessPage } from "./harness-page.js";
import { createLeaderboardPage } from "./leaderboard-page.js";
import { checkAgain, installed, onModels, refreshModels } from "./models.js";
import { createModesPage } from "./modes-page.js";
import { declared } from "./options.js";
import { address, startRouter } from "./router.js";

/** @import { Page } from "./router.js" */
/** @import { Mode } from "./types.js" */

/** @type {{name: string, title: string, create: (modes: [Mode, ...Mode[]]) => Page}[]} each at #/<name> */
const TOOLS = [
  { name: "harness", title: "Harness", create: createHarnessPage },
  { name: "leaderboard", title: "Leaderboard", create: createLeaderboardPage },
  { name: "arena", title: "Arena", create: createArenaPage },
];

/**
 * @param {string[]} problems
 * @param {() => unknown} retry
 */
function showOutage(problems, retry) {
  const notices = problems.map((text) => notice(text, "warn"));
  const again = button("Check again", retry, { "data-focus": "retry" });
  redraw(
    byId("outage"),
    ...(notices.length ? [el("div", { class: "stack" }, ...notices), again] : []),
  );
}

/** Someone who comes back to the page is shown the suite that is still running. */
async function returnToRunningSuite() {
  /** @type {{results: {id: string, status: string}[]}} */
  const { results } = await get("/api/harness"); // a resumed one need not be the newest
  const running = results.find(({ status }) => status === "running");
  if (running && !location.hash) location.replace(address("harness", running.id));
}

guardRemovals();
onModels(() => showOutage(installed.errors, checkAgain));
refreshModels();
try {
  const { modes, options } = await get("/api/modes");
  Object.assign(declared, options);
  const links = TOOLS.map(({ name, title }) =>
    el("a", { href: address(name), "data-tab": name }, title),
  );
  byId("tools").append(...links);
  startRouter(
    createModesPage(modes.filter((/** @type {Mode} */ mode) => mode.has_tab)),
    new Map(TOOLS.map(({ name, create }) => [name, create(modes)])),
  );
  // Reading a long list takes a while, so the page does not wait for it.
  if (!location.hash) returnToRunningSuite().catch(() => {});
} catch (error) {
  redraw(byId("page"), notice(`The page could not start. ${messageOf(error)}`, "bad"));
  throw error;
}
