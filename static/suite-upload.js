// Uploading a suite, and the photos and attachments that it names: chosen or dropped.

import { messageOf, post } from "./api.js";
import { announce, button, el, notice, redraw, withAction } from "./dom.js";
import { hasSpreadsheet, upright } from "./photos.js";
import { go } from "./router.js";
import { counted } from "./wording.js";

/** @import { Suite } from "./types.js" */

// Of several files, the suite is the one whose ending comes first here.
const ENDINGS = [".json", ".jsonl", ".xlsx", ".csv", ".tsv", ".gz", ".txt"];
const MOST_NAMED = 12;

/**
 * @param {() => Suite | undefined} chosen
 * @param {(id: string) => Promise<void>} onUploaded
 */
export function createUploader(chosen, onUploaded) {
  const input = el("input", { type: "file", multiple: true, hidden: true });
  const browse = (/** @type {string[]} */ kinds) => {
    input.accept = kinds.join(",");
    input.click();
  };
  const uploadButton = button("Upload…", () => browse([...ENDINGS, "image/*"]), {
    title: "Your own task, as .xlsx, CSV, TSV, text, JSON or JSON Lines, with any photos",
  });
  const news = el("div", { class: "stack" });
  let working = Promise.resolve();
  let failures = 0;

  /** @param {() => Promise<void>} work */
  function enqueue(work) {
    working = working.then(work).catch((error) => {
      failures += 1;
      redraw(news, notice(messageOf(error), "bad"));
    });
  }

  /** Waits for the uploads that are under way. */
  async function done() {
    const before = failures;
    await working;
    if (failures > before) throw new Error("Nothing was run, because the upload failed.");
  }

  /** @param {File[]} files */
  async function upload(files) {
    const file = suiteAmong(files, chosen()?.missing ?? []);
    const others = files.filter((other) => other !== file);
    let suite = /** @type {(Suite & {replaced?: string}) | undefined} */ (chosen());
    if (file) {
      redraw(news, notice(`Reading ${file.name}…`));
      const query = new URLSearchParams({ name: file.name, replace: "1", unfinished: "1" });
      suite = await post(`/api/suites?${query}`, file);
    }
    if (!suite?.choices) {
      throw new Error("Photos need a sheet with a column of their file names. Upload that first.");
    }
    const refusals = [];
    for (const [place, other] of others.entries()) {
      redraw(news, notice(`Adding ${other.name}, ${place + 1} of ${others.length}…`));
      refusals.push(await addFile(suite.id, other).catch((error) => notice(messageOf(error), "bad")));
    }
    await onUploaded(suite.id);
    redraw(news, suite.replaced && replacement(file?.name ?? "", suite.replaced), ...refusals);
    announce(`Uploaded ${file?.name ?? counted(others.length, "file")}.`);
  }

  /**
   * @param {string} name
   * @param {string} replaced where the old content is kept
   */
  function replacement(name, replaced) {
    const undo = async () => {
      await onUploaded((await post("/api/suites/restore", { replaced })).id);
      redraw(news, notice(`The earlier ${name} is back.`, "good"));
    };
    const said =
      `This replaced the earlier ${name}, so Rescore now grades its results by the new answers. ` +
      `The earlier file is kept in the runs folder, under suites/replaced.`;
    return withAction(said, "good", button("Undo", () => enqueue(undo)));
  }

  /**
   * Which of a suite's files are still to come, with a button to add them.
   * @param {Suite} suite
   */
  function filesOf({ missing = [], unused_files = [] }) {
    const add = button("Add files…", () => browse([]));
    const lacking = `${counted(missing.length, "file")} to add, or drop here: ${named(missing)}.`;
    const spare = `Added, but not named in the suite: ${named(unused_files)}.`;
    return el(
      "div",
      { class: "stack" },
      missing.length > 0 && withAction(lacking, "warn", add),
      unused_files.length > 0 && el("p", { class: "hint name" }, spare),
    );
  }

  /**
   * A spreadsheet is taken on any tab, and other files only here.
   * @param {DragEvent} event
   */
  function receive(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    const files = [...event.dataTransfer.files];
    if (event.type !== "drop" || !files.length) return;
    if (input.isConnected) {
      uploadButton.scrollIntoView({ block: "nearest" });
    } else if (hasSpreadsheet(files)) {
      go("harness");
    } else {
      return;
    }
    enqueue(() => upload(files));
  }

  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file, once mended, can be chosen again
    if (files.length) enqueue(() => upload(files));
  });
  // Anywhere on the page, since a near miss would make the browser open the file instead.
  document.addEventListener("dragover", receive);
  document.addEventListener("drop", receive);
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  const clear = () => redraw(news);
  return { controls: [uploadButton, input], news, filesOf, clear, done };
}

/**
 * None when they are all photos, or files that the chosen suite is waiting for.
 * @param {File[]} files
 * @param {string[]} missing
 */
function suiteAmong(files, missing) {
  const plain = (/** @type {string} */ name) => name.replace(/.*[\\/]/, "").normalize().toLowerCase();
  const awaited = new Set(missing.map(plain));
  const rest = files.filter((file) => !isPhoto(file) && !awaited.has(plain(file.name)));
  const found = ENDINGS.map((ending) => rest.find(({ name }) => plain(name).endsWith(ending)));
  return found.find(Boolean) ?? (rest.length === files.length ? rest[0] : undefined);
}

/** @param {File} file */
function isPhoto(file) {
  return file.type.startsWith("image/") || /\.heic$/i.test(file.name);
}

/**
 * @param {string} suiteId
 * @param {File} file
 */
async function addFile(suiteId, file) {
  const content = isPhoto(file) ? await upright(file).catch(() => null) : file;
  if (!content) {
    throw new Error(`${file.name} is not an image that this browser can read. Convert it to JPEG or PNG.`);
  }
  const query = new URLSearchParams({ name: file.name });
  await post(`/api/suites/${encodeURIComponent(suiteId)}/files?${query}`, content);
  return null;
}

/** @param {string[]} names */
function named(names) {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return names.slice(0, MOST_NAMED).join(", ") + more;
}
