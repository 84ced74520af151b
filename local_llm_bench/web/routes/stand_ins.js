// Runs first in a page that is played. A sandboxed frame has no storage, cookies, dialogs or form
// submission, and ordinary apps break without them, so each gets a stand-in.
(() => {
  function storage() {
    /** @type {Record<string, string>} */
    const items = {};
    const methods = {
      getItem: (/** @type {string} */ key) => (Object.hasOwn(items, key) ? items[key] : null),
      setItem: (/** @type {string} */ key, /** @type {unknown} */ value) => {
        items[key] = `${value}`;
      },
      removeItem: (/** @type {string} */ key) => void delete items[key],
      clear: () => Object.keys(items).forEach((key) => delete items[key]),
      key: (/** @type {number} */ place) => Object.keys(items)[place] ?? null,
      get length() {
        return Object.keys(items).length;
      },
    };
    return Object.setPrototypeOf(items, methods);
  }
  for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, { value: storage() });
  }
  Object.defineProperty(document, "cookie", { get: () => "", set() {} });

  const banner = document.createElement("div");
  banner.style.cssText =
    "position: fixed; inset: 0 0 auto; z-index: 2147483647; padding: 10px; background: #222;" +
    "color: #fff; font: 16px sans-serif; text-align: center; pointer-events: none";
  let hiding = 0;
  Object.assign(window, {
    alert(/** @type {unknown} */ message) {
      banner.textContent = `${message}`;
      document.documentElement.append(banner);
      clearTimeout(hiding);
      hiding = setTimeout(() => banner.remove(), 3000);
    },
    confirm: () => true,
    RTCPeerConnection: undefined,
    webkitRTCPeerConnection: undefined,
  });

  /** @param {Event} cause @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
  function submit(cause, form, submitter) {
    if (cause.defaultPrevented) return;
    cause.preventDefault();
    if (!form.noValidate && !form.reportValidity()) return;
    form.dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter }));
  }
  const SUBMITS = "button:not([type=button], [type=reset]), input[type=submit]";
  addEventListener("click", (event) => {
    const button = /** @type {HTMLButtonElement | null} */ (
      /** @type {Element} */ (event.target).closest?.(SUBMITS)
    );
    if (button?.form) submit(event, button.form, button);
  });
  // With a submit button, the browser turns Enter into a click on it.
  addEventListener("keypress", (event) => {
    const field = /** @type {HTMLInputElement} */ (event.target);
    if (event.key !== "Enter" || field.tagName !== "INPUT" || !field.form) return;
    if (!field.form.querySelector(SUBMITS)) submit(event, field.form, null);
  });
})();
