// Photos for a run: dropped, pasted or picked, redrawn upright here, and uploaded only on Run.

import { post, request } from "./api.js";
import { button, el, iconButton, notice, redraw } from "./dom.js";

const LONGEST_SIDE = 4096; // Safari draws no larger canvas, and no model sees more
const MOST_BYTES = 20 << 20;

/** @param {number} most */
export function createPhotoPicker(most) {
  /** @type {{name: string, blob: Blob, url: string}[]} */
  let photos = [];
  let adding = Promise.resolve();
  const input = el("input", { type: "file", accept: "image/*", multiple: true, hidden: true });
  const choose = button("Choose photos", () => input.click());
  const list = el("ul", { class: "thumbnails" });
  const problems = el("div", { class: "stack" });
  const hint = el("span", { class: "hint" }, `or drop or paste up to ${most} here`);
  const element = el(
    "div",
    { class: "dropzone stack", role: "group", "aria-label": "Photos" },
    list,
    el("div", { class: "line" }, choose, hint, input),
    problems,
  );

  /** @param {File[]} files */
  function add(files) {
    adding = adding.then(async () => {
      redraw(problems);
      for (const file of files) {
        const refusal = await addOne(file);
        if (refusal) problems.append(notice(`${file.name} ${refusal}`, "bad"));
      }
    });
  }

  /** @param {File} file */
  async function addOne(file) {
    if (photos.length >= most) return `was left out: a run takes ${most} photos. Remove one first.`;
    const blob = await upright(file).catch(() => null);
    if (!blob) return "is not an image that this browser can read. Convert it to JPEG or PNG.";
    photos.push({ name: file.name, blob, url: URL.createObjectURL(blob) });
    draw();
    return null;
  }

  function draw() {
    const items = photos.map((photo) => {
      const remove = () => {
        URL.revokeObjectURL(photo.url);
        photos = photos.filter((other) => other !== photo);
        redraw(problems);
        draw();
        choose.focus();
      };
      const picture = el("img", { src: photo.url, alt: "" });
      return el(
        "li",
        {},
        picture,
        el("small", { title: photo.name }, photo.name),
        iconButton("×", `Remove ${photo.name}`, remove),
      );
    });
    redraw(list, ...items);
  }

  /** @returns {Promise<{id: string, name: string}[]>} */
  async function upload() {
    await adding;
    const uploaded = [];
    for (const { name, blob } of [...photos]) {
      uploaded.push(await post(`/api/images?${new URLSearchParams({ name })}`, blob));
    }
    return uploaded;
  }

  /**
   * @param {File[]} files to take the place of these photos
   * @returns {File[]} those that were here
   */
  function replace(files) {
    const old = photos.splice(0);
    for (const { url } of old) URL.revokeObjectURL(url);
    draw();
    add(files);
    return old.map(({ name, blob }) => new File([blob], name, { type: blob.type }));
  }

  /**
   * @param {Event} event
   * @param {DataTransfer | null} transfer
   */
  function receive(event, transfer) {
    if (!element.isConnected || !transfer?.types.includes("Files")) return;
    // Text copied from a document comes with a picture of itself.
    const isRichText = ["text/plain", "text/html"].every((type) => transfer.types.includes(type));
    if (event.type === "paste" && isRichText) return;
    event.preventDefault();
    element.classList.toggle("over", event.type === "dragover");
    const files = [...transfer.files];
    if (event.type === "paste" || (event.type === "drop" && !hasSpreadsheet(files))) add(files);
  }

  input.addEventListener("change", () => {
    add([...(input.files ?? [])]);
    input.value = "";
  });
  // Anywhere on the page, since a near miss would make the browser open the file instead.
  document.addEventListener("paste", (event) => receive(event, event.clipboardData));
  document.addEventListener("dragover", (event) => receive(event, event.dataTransfer));
  document.addEventListener("drop", (event) => receive(event, event.dataTransfer));
  document.addEventListener("dragleave", () => element.classList.remove("over"));
  return { element, upload, replace };
}

/**
 * Model servers ignore EXIF, so the pixels themselves are turned. Metadata such as GPS is dropped.
 * @param {File} file
 * @returns {Promise<Blob | null>}
 */
export async function upright(file) {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)];
  const canvas = el("canvas", { width, height });
  const context = canvas.getContext("2d");
  if (!context) return null;
  context.fillStyle = "white"; // a model would see what is transparent as black
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  /** @type {(type: string) => Promise<Blob | null>} */
  const encode = (type) => new Promise((resolve) => canvas.toBlob(resolve, type, 0.92));
  const lossless = file.type === "image/png" && (await encode("image/png"));
  return lossless && lossless.size <= MOST_BYTES ? lossless : encode("image/jpeg");
}

/**
 * Dropped files that include a spreadsheet go to the Harness as a suite, from any tab.
 * @param {File[]} files
 */
export function hasSpreadsheet(files) {
  return files.some(({ name }) => /\.(xlsx?|ods|[ct]sv|jsonl?|txt|gz)$/i.test(name));
}

/** @param {{id: string, name: string}[]} saved a run's photos */
export function fetchPhotos(saved) {
  const fetched = saved.map(async ({ id, name }) => {
    const blob = await (await request(`/api/images/${encodeURIComponent(id)}`)).blob();
    return new File([blob], name, { type: blob.type });
  });
  return Promise.all(fetched);
}
