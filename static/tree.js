// Shows the server's view tree, and patches it in place so that what the user did to it survives.
// Only what the server changed is touched, and nodes that the page added are left alone.

/** @import { Change, ViewElement, ViewNode } from "./types.js" */

const NAMESPACES = new Map([
  ["svg", "http://www.w3.org/2000/svg"],
  ["math", "http://www.w3.org/1998/Math/MathML"],
]);

/** @typedef {{key: string, dom: ChildNode}} Slot */
/** @type {WeakMap<Element, {node: ViewElement, slots: Slot[]}>} */
const drawn = new WeakMap();

/**
 * @param {Element} container
 * @param {Change[]} changes
 */
export function applyChanges(container, changes) {
  let top = drawn.get(container)?.node ?? /** @type {ViewElement} */ (["div", {}]);
  for (const [path, node] of changes) top = replaced(top, [0, ...path], node);
  patch(container, top);
}

/**
 * @param {Element} container
 * @param {ViewNode[]} nodes a whole view, in place of changes to one
 */
export function showView(container, nodes) {
  patch(container, ["div", {}, ["div", { class: "view" }, ...nodes]]);
}

/** @param {Element} container */
export function clearTree(container) {
  patch(container, ["div", {}]);
}

/**
 * An element's attributes as the server last sent them.
 * @param {Element} element
 */
export function served(element) {
  return drawn.get(element)?.node[1] ?? {};
}

/**
 * Copies only the nodes on the path to the change, so `patch` can skip the rest by identity.
 * @param {ViewElement} parent
 * @param {number[]} path
 * @param {ViewElement} node
 * @returns {ViewElement}
 */
function replaced(parent, [position, ...rest], node) {
  if (position === undefined) return node;
  const copy = /** @type {ViewElement} */ ([...parent]);
  copy[position + 2] = replaced(parent[position + 2], rest, node);
  return copy;
}

/**
 * @param {Element} element
 * @param {ViewElement} node
 */
function patch(element, node) {
  const before = drawn.get(element);
  if (before?.node === node) return;
  const [, attributes, ...children] = node;
  const old = before?.node[1] ?? {};
  for (const name of Object.keys(old)) {
    const mayBeRead = name === "open" && !(name in attributes) && isOnScreen(element);
    if (!(name in attributes) && !mayBeRead) element.removeAttribute(name);
  }
  for (const [name, value] of Object.entries(attributes)) {
    if (old[name] !== value) element.setAttribute(name, value);
  }
  const shown = children.filter((c) => typeof c === "string" || c[1]["data-only"] !== "export");
  drawn.set(element, { node, slots: patchChildren(element, before?.slots ?? [], shown) });
}

/**
 * @param {Element} parent
 * @param {Slot[]} old
 * @param {ViewNode[]} children
 * @returns {Slot[]}
 */
function patchChildren(parent, old, children) {
  const unused = new Map(old.map(({ key, dom }, place) => [key, { dom, place }]));
  const keyOf = keyMaker();
  const matches = children.map((child) => {
    const key = keyOf(child);
    const match = unused.get(key);
    unused.delete(key);
    return { child, key, dom: match?.dom ?? create(parent, child), place: match?.place };
  });
  for (const { dom } of unused.values()) dom.remove();
  /** @type {ChildNode | undefined} */
  let previous;
  let furthest = -1;
  for (const { child, dom, place } of matches) {
    if (typeof child === "string") patchText(/** @type {Text} */ (dom), child);
    else patch(/** @type {Element} */ (dom), child);
    // A node moves only if the server moved it: moving drops the focus, and would undo a sort.
    if (place !== undefined && place > furthest) furthest = place;
    else if (previous) previous.after(dom);
    else parent.prepend(dom);
    previous = dom;
  }
  return matches.map(({ key, dom }) => ({ key, dom }));
}

/** @param {Element} element */
function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Names siblings by tag and `data-key`, then by position among those that are alike. */
function keyMaker() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return (/** @type {ViewNode} */ node) => {
    const kind = typeof node === "string" ? "" : `${node[0]} ${node[1]["data-key"] ?? ""}`;
    const count = counts.get(kind) ?? 0;
    counts.set(kind, count + 1);
    return `${count} ${kind}`;
  };
}

/**
 * @param {Element} parent
 * @param {ViewNode} node
 */
function create(parent, node) {
  if (typeof node === "string") return document.createTextNode("");
  return document.createElementNS(NAMESPACES.get(node[0]) ?? parent.namespaceURI, node[0]);
}

/**
 * Rewrites only the end that differs, which keeps a selection in the part before it.
 * @param {Text} dom
 * @param {string} text
 */
function patchText(dom, text) {
  const old = dom.data;
  if (old === text) return;
  let same = 0;
  while (same < old.length && old[same] === text[same]) same++;
  dom.replaceData(same, old.length - same, text.slice(same));
}
