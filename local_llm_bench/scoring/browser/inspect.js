// What the probes ask about a page: where its controls are, what it shows, how pictures differ.
(() => {
  // Taken now, because the page may use these names for things of its own.
  const { Blob, Math, OffscreenCanvas, Promise, Set, Uint8Array } = window;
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

  /** @param {string} png */
  async function decoded(png) {
    const text = atob(png);
    const bytes = new Uint8Array(text.length);
    for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
    const image = await createImageBitmap(new Blob([bytes]));
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true })
    );
    pen.drawImage(image, 0, 0);
    return pen.getImageData(0, 0, image.width, image.height);
  }

  /** @param {Uint8ClampedArray} a @param {number} i @param {Uint8ClampedArray} b */
  function unlike(a, i, b, j = i) {
    const contrast =
      Math.abs(a[i] - b[j]) + Math.abs(a[i + 1] - b[j + 1]) + Math.abs(a[i + 2] - b[j + 2]);
    return contrast >= LEAST_CONTRAST;
  }

  /** The centre of the pixels that pass a test, or null if there are next to none. */
  function centre(/** @type {ImageData} */ image, /** @type {(i: number) => boolean} */ counts) {
    const { width, height } = image;
    let [count, sumX, sumY] = [0, 0, 0];
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        if (!counts(4 * (y * width + x))) continue;
        count++;
        sumX += x;
        sumY += y;
      }
    }
    return count < LEAST_PIXELS ? null : [sumX / count, sumY / count];
  }

  const inspect = {
    /** @param {string} png */
    async isBlank(png) {
      const image = await decoded(png);
      const { data } = image;
      return !centre(image, (i) => unlike(data, i, data, 0));
    },

    /** Where the first picture is unlike all the others. @param {string[]} pngs */
    async ownPart(...pngs) {
      const images = await Promise.all(pngs.map(decoded));
      const [first, second, third = second] = images.map((image) => image.data);
      return centre(images[0], (i) => unlike(first, i, second) && unlike(first, i, third));
    },

    startButton: () => middle(button(/\b(start|play(?! again)|begin|new game)|▶/i)),
    board: () => middle(visible("canvas")[0] ?? document.documentElement),
    entryField: () => middle(entryField()),

    addButton() {
      const field = entryField();
      const follows = (/** @type {Element} */ each) =>
        field && field.compareDocumentPosition(each) & field.DOCUMENT_POSITION_FOLLOWING;
      return middle(button(/\b(add|create|save|submit)|[+＋➕]/i) ?? visible(BUTTONS).find(follows));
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

    /** Places to click in an item's row, likeliest first. @param {string} text @param {string[]} items */
    controls(text, items) {
      const row = rowOf(text, items);
      if (!row) return [];
      const leaves = visible("*", row).filter((each) => !each.children.length);
      const likely = visible(`input[type=checkbox], ${BUTTONS}`, row);
      return [...new Set([...likely, holder(text), ...leaves, row])].map(middle);
    },

    blur: () => /** @type {HTMLElement | null} */ (document.activeElement)?.blur(),
  };
  Object.defineProperty(window, "__inspect", { value: inspect });
})();
