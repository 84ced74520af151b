// Saves a report where the user chooses, as Markdown or HTML by the name's ending.

import { ApiError, post, request } from "./api.js";
import { el } from "./dom.js";

const DOWNLOAD_TIME = 60_000; // milliseconds
const TYPES = [
  { description: "Markdown", accept: { "text/markdown": [".md"] } },
  { description: "Web page", accept: { "text/html": [".html"] } },
];

/**
 * @param {string} base such as "/api/runs"
 * @param {string} id
 * @returns {Promise<string | null>} the file's name, or null if the user cancelled
 */
export async function saveReport(base, id) {
  const [url, name] = [`${base}/${encodeURIComponent(id)}`, `${id}.md`];
  if ("showSaveFilePicker" in window) return saveByPicker(url, name);
  if (navigator.platform.startsWith("Mac")) {
    try {
      return (await post(`${url}/save`)).saved;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 501)) throw error;
    }
  }
  // Fetched here first, because a download that fails would not tell the page.
  const href = URL.createObjectURL(await (await request(`${url}/report.md`)).blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_TIME);
  return name;
}

/**
 * @param {string} url
 * @param {string} suggestedName
 */
async function saveByPicker(url, suggestedName) {
  /** @type {FileSystemFileHandle} */
  let file;
  try {
    file = await /** @type {any} */ (window).showSaveFilePicker({ suggestedName, types: TYPES });
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return null;
    throw error;
  }
  const report = await request(`${url}/report.${/\.html?$/i.test(file.name) ? "html" : "md"}`);
  const content = await report.blob();
  const writer = await file.createWritable();
  await writer.write(content);
  await writer.close();
  return file.name;
}
