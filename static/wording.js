// Counts, sizes and excerpts as they are shown. This follows base/wording.py.

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The start of a text on one line. Seats' labels need it cut exactly as the server cuts it.
 * @param {string} text
 * @param {number} length
 */
export function excerpt(text, length) {
  const start = [...text.slice(0, length * 8)].slice(0, length * 4).join("");
  const line = [...start.trim().replace(/\s+/g, " ")];
  if (line.length <= length) return line.join("");
  return `${line.slice(0, length - 1).join("").trimEnd()}…`;
}

/** @param {number | null} bytes */
export function sizeText(bytes) {
  if (bytes === null) return "";
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}
