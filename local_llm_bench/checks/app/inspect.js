// What the probes ask about a page: where its controls are, what it shows, how pictures differ.
(() => {
  // Taken now, because the page may use these names for things of its own.
  const { Blob, Int32Array, Math, OffscreenCanvas, Promise, Set, Uint8Array } = window;
  const { atob, createImageBitmap, document, getComputedStyle } = window;
  const BUTTONS = "button, a, [role=button], [onclick], input[type=button], input[type=submit]";
  const FIELDS =
    "input:not([type]), input[type=text], input[type=search], textarea, [contenteditable]";
  const LEAST_PIXELS = 12;
  const LEAST_CONTRAST = 12;

  /** @param {string} selector @param {ParentNode} within */
  function visible(selector, within = document) {
    return [...within.querySelectorAll(selector)].filter((element) => {
      const { width, height } = element.getBoundingClientRect();
      return width > 0 && height > 0 && getComputedStyle(element).visibility === "visible";
    });
  }

  /** @param {Element | null | undefined} element */
  function middle(element) {
    if (!element) return null;
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }

  /** @param {Element} element */
  function words(element) {
    const value = element.matches("input, textarea") && /** @type {any} */ (element).value;
    return (value || element.textContent || "").toLowerCase();
  }

  /** The first button with such words that nothing covers. @param {RegExp} pattern */
  function button(pattern) {
    return visible(BUTTONS).find((element) => {
      const names = ["aria-label", "title", "id"].map((name) => element.getAttribute(name) ?? "");
      if (![words(element), ...names].some((name) => pattern.test(name))) return false;
      const [x, y] = middle(element) ?? [];
      return element.contains(document.elementFromPoint(x, y));
    });
  }

  function entryField() {
    const fields = visible(FIELDS).filter((field) => !field.matches(":read-only, li *"));
    const isFilter = (/** @type {Element} */ field) => /search|filter/i.test(field.outerHTML);
    return fields.find((field) => !isFilter(field)) ?? fields[0];
  }

  /** The innermost element that shows the text, other than the field it was typed in. */
  function holder(/** @type {string} */ text) {
    const field = entryField();
    const showing = visible("body, body *").filter(
      (each) => each !== field && words(each).includes(text.toLowerCase()),
    );
    return showing.find(
      (each) => ![...each.children].some((child) => words(child).includes(text.toLowerCase())),
    );
  }

  /** The largest element that holds this item and none of the others. */
  function rowOf(/** @type {string} */ text, /** @type {string[]} */ items) {
    const others = items.filter((item) => item !== text).map(holder);
    let row = holder(text);
    while (row?.parentElement && !others.some((o) => o && row?.parentElement?.contains(o))) {
      row = row.parentElement;
    }
    return row;
  }

  /** A number for each pixel. @param {string} png */
  async function decoded(png) {
    const text = atob(png);
    const bytes = new Uint8Array(text.length);
    for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
    const image = await createImageBitmap(new Blob([bytes]));
    const { width, height } = image;
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
    );
    pen.drawImage(image, 0, 0);
    return { width, pixels: new Int32Array(pen.getImageData(0, 0, width, height).data.buffer) };
  }

  /** @param {number} one @param {number} other */
  function unlike(one, other) {
    let contrast = 0;
    for (let shift = 0; shift < 24; shift += 8) {
      contrast += Math.abs(((one >> shift) & 255) - ((other >> shift) & 255));
    }
    return contrast >= LEAST_CONTRAST;
  }

  /**
   * The centre of the pixels that are unlike both others, or null if there are next to none.
   * @param {{width: number, pixels: Int32Array}} image
   * @param {Int32Array} second
   */
  function centreOfDifference({ width, pixels }, second, third = second) {
    let [count, sumX, sumY] = [0, 0, 0];
    for (let i = 0; i < pixels.length; i++) {
      if (pixels[i] === second[i]) continue;
      if (!unlike(pixels[i], second[i]) || !unlike(pixels[i], third[i])) continue;
      count++;
      sumX += i % width;
      sumY += Math.floor(i / width);
    }
    return count < LEAST_PIXELS ? null : [sumX / count, sumY / count];
  }

  const inspect = {
    /** @param {string} png */
    async isBlank(png) {
      const image = await decoded(png);
      return !centreOfDifference(image, image.pixels.slice().fill(image.pixels[0]));
    },

    /** Where two pictures differ. @param {string[]} pngs */
    async difference(...pngs) {
      const [one, other] = await Promise.all(pngs.map(decoded));
      return centreOfDifference(one, other.pixels);
    },

    /** Where each of two pictures is unlike both the other and a third. @param {string[]} pngs */
    async ownParts(...pngs) {
      const [one, other, third] = await Promise.all(pngs.map(decoded));
      return [
        centreOfDifference(one, other.pixels, third.pixels),
        centreOfDifference(other, one.pixels, third.pixels),
      ];
    },

    startButton: () => middle(button(/\b(start|play(?! again)|begin|new game)|▶/i)),
    board: () => middle(visible("canvas")[0] ?? document.documentElement),
    entryField: () => middle(entryField()),

    addButton() {
      const field = entryField();
      const follows = (/** @type {Element} */ each) =>
        field && field.compareDocumentPosition(each) & field.DOCUMENT_POSITION_FOLLOWING;
      const named = button(/\b(add|create|save|submit)|[+＋➕]/i);
      return middle(named ?? visible(BUTTONS).find(follows));
    },

    selectEntry: () => document.execCommand("selectAll"),

    /** How an item's text looks, or null if it is not shown. @param {string} text */
    look(text) {
      const element = holder(text);
      if (!element) return null;
      let [struck, opacity] = [false, 1];
      for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
        const style = getComputedStyle(at);
        struck ||= style.textDecorationLine.includes("line-through");
        opacity *= +style.opacity;
      }
      const shade = `${getComputedStyle(element).color} ${opacity}`;
      return opacity ? { struck, shade, editing: element.matches(":read-write") } : null;
    },

    /** @param {string} text @param {string[]} items */
    row: (text, items) => middle(rowOf(text, items)),

    /** Places to click in a row, likeliest first. @param {string} text @param {string[]} items */
    controls(text, items) {
      const row = rowOf(text, items);
      if (!row) return [];
      const leaves = visible("*", row).filter((each) => !each.children.length);
      const likely = visible(`input[type=checkbox], ${BUTTONS}`, row);
      const all = new Set([...likely, holder(text), ...leaves, row]);
      return [...all].map(middle).filter((place) => place);
    },

    blur: () => /** @type {HTMLElement | null} */ (document.activeElement)?.blur(),
  };
  Object.defineProperty(window, "__inspect", { value: inspect });
})();
