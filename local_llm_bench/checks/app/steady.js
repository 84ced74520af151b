// Runs before a page's own scripts, and makes it repeatable: chance is seeded, and time stands
// still until it is stepped. Two runs then differ only through the input that they were given.
(() => {
  // Taken now, because the page may use these names for things of its own.
  const { Date: RealDate, Map, Math, MessageChannel, Number, Promise, Proxy, Reflect } = window;
  const { String, document, reportError } = window;
  const realFrame = requestAnimationFrame.bind(window);
  const FRAME = 16;
  const EPOCH = RealDate.UTC(2024, 0, 15, 12);
  const query = new URLSearchParams(location.search);

  let state = Math.imul(Number(query.get("seed")), 0x9e3779b9);
  Math.random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d);
    return ((mixed ^ (mixed >>> 13)) >>> 0) / 2 ** 32;
  };
  crypto.getRandomValues = (array) => {
    const view = /** @type {ArrayBufferView} */ (array);
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    bytes.set(bytes.map(() => Math.random() * 256));
    return array;
  };

  let now = 0;
  let lastId = 0;
  /** @type {Map<number, {due: number, run: () => void, every: number}>} */
  const timers = new Map();

  /** @param {() => void} run @param {number} delay */
  function schedule(run, delay, every = 0) {
    timers.set(++lastId, { due: now + delay, run, every });
    return lastId;
  }

  /** @param {boolean} repeats */
  function timer(repeats) {
    /** @param {Function | string} action @param {unknown} delay @param {unknown[]} rest */
    return (action, delay, ...rest) => {
      const wait = Math.max(Math.floor(Number(delay)) || 0, 4);
      const run = () =>
        typeof action === "function" ? action.apply(window, rest) : window.eval(action);
      return schedule(run, wait, repeats ? wait : 0);
    };
  }

  const cancel = (/** @type {number} */ id) => void timers.delete(id);
  const today = () => new RealDate(EPOCH + now);
  RealDate.now = () => EPOCH + now;
  performance.now = () => now;
  Object.defineProperty(Event.prototype, "timeStamp", { get: () => now });
  Object.assign(window, {
    setTimeout: timer(false),
    setInterval: timer(true),
    requestAnimationFrame: (/** @type {FrameRequestCallback} */ draw) =>
      schedule(() => draw(now), FRAME - (now % FRAME)),
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelAnimationFrame: cancel,
    Date: new Proxy(RealDate, {
      apply: () => String(today()),
      construct: (real, given, kind) =>
        Reflect.construct(real, given.length ? given : [today()], kind),
    }),
    // Dialogs close at once, as if by OK: "Delete this item?" must not stop a deletion.
    alert() {},
    confirm: () => true,
    prompt: () => null,
    RTCPeerConnection: undefined,
    webkitRTCPeerConnection: undefined,
  });
  HTMLMediaElement.prototype.play = async () => {}; // a sound that can't load is no fault

  const channel = new MessageChannel();
  /** Lets the page's promises run, as they would between two real timers. */
  function nextTask() {
    return new Promise((resolve) => {
      channel.port1.onmessage = resolve;
      channel.port2.postMessage(null);
    });
  }

  /** @param {number} end */
  function firstDue(end) {
    let first;
    for (const entry of timers) {
      if (entry[1].due <= end && (!first || entry[1].due < first[1].due)) first = entry;
    }
    return first;
  }

  const steady = {
    error: "",
    left: false,

    /** Input is only delivered to a page that has been drawn. */
    async begin() {
      const style = new window.CSSStyleSheet();
      const rules = "caret-color: transparent !important; scroll-behavior: auto !important";
      style.replaceSync(`* { ${rules} }`);
      document.adoptedStyleSheets = [...document.adoptedStyleSheets, style];
      await new Promise(realFrame);
    },

    /** @param {number} milliseconds */
    async advance(milliseconds) {
      const end = now + milliseconds;
      for (let next; !steady.left && (next = firstDue(end)); await nextTask()) {
        const [id, { due, run, every }] = next;
        now = due;
        if (every) next[1].due += every;
        else timers.delete(id);
        try {
          run();
        } catch (error) {
          reportError(error);
        }
      }
      now = end;
    },

    async settle() {
      for (const drawing of document.querySelectorAll("svg")) {
        drawing.pauseAnimations();
        drawing.setCurrentTime(now / 1000);
      }
      for (const banner of document.querySelectorAll("marquee")) banner.style.visibility = "hidden";
      const running = document.getAnimations().filter((each) => each.playState === "running");
      for (const animation of running) {
        if (animation.effect?.getComputedTiming().endTime === Infinity) animation.cancel();
        else animation.finish();
      }
      if (running.length) await new Promise(realFrame); // their end events come with a frame
      window.scrollTo(0, 0); // an arrow key that only scrolls the page has done nothing
    },
  };
  Object.defineProperty(window, "__steady", { value: steady });

  const note = (/** @type {unknown} */ error) => (steady.error ||= String(error).slice(0, 200));
  addEventListener("error", (event) => note(event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => note(event.reason));
  const { navigation } = /** @type {any} */ (window);
  navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.destination.sameDocument) return;
    event.preventDefault();
    steady.left = true;
  });
  if (window === top && query.has("seed") && !query.has("keep")) {
    localStorage.clear();
    sessionStorage.clear();
  }
})();
