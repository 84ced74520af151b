// What this browser remembers. The page works on when storage is blocked, full or damaged.

const PREFIX = "local-llm-bench/";

/**
 * @template {object} T
 * @param {string} key
 * @param {T} fallback an object or an array, like what is expected
 * @returns {T}
 */
export function recall(key, fallback) {
  try {
    const value = JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
    return value?.constructor === fallback.constructor ? value : fallback;
  } catch {
    return fallback;
  }
}

/**
 * @param {string} key
 * @param {object} value
 * @returns {boolean} whether it was kept
 */
export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
