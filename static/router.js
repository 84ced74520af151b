// Addresses such as #/runs/<id>: the first part picks a page, and the page is given them all.

import { all, byId } from "./dom.js";

/**
 * @typedef {object} Page
 * @property {HTMLElement} element
 * @property {(parts: string[]) => void} show
 * @property {() => void} hide
 */

/** @param {string[]} parts */
export function address(...parts) {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

/** @param {string[]} parts */
export function go(...parts) {
  location.hash = address(...parts);
}

/**
 * Like `go`, but Back does not return to the address that is left.
 * @param {string[]} parts
 */
export function goInstead(...parts) {
  location.replace(address(...parts));
}

/**
 * @param {Page} home shown for every address that no other page has
 * @param {Map<string, Page>} others by the first part of their addresses
 */
export function startRouter(home, others) {
  /** @type {Page | undefined} */
  let current;
  const route = () => {
    const parts = location.hash.split("/").slice(1).map(decoded);
    const page = others.get(parts[0] ?? "") ?? home;
    if (page !== current) {
      current?.hide();
      byId("page").replaceChildren(page.element);
      current = page;
    }
    if (page !== home) markTab(parts[0] ?? "");
    page.show(parts);
  };
  addEventListener("hashchange", route);
  route();
}

/** @param {string} name the `data-tab` of the header's link that is current and names the window */
export function markTab(name) {
  for (const tab of all(document, ".top [data-tab]")) {
    tab.removeAttribute("aria-current");
    if (tab.dataset.tab !== name) continue;
    tab.setAttribute("aria-current", "page");
    document.title = `${tab.textContent} · Local LLM Bench`;
  }
}

/** @param {string} part */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
