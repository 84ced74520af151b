// Requests to our own server. A failure is an Error whose message can be shown as it is.

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 when nothing answered
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new ApiError("Local LLM Bench is not answering. Start it again, then retry.", 0);
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new ApiError(body.error ?? `The server answered ${response.status}.`, response.status);
}

/** @param {string} path */
export async function get(path) {
  return (await request(path)).json();
}

/**
 * @param {string} path
 * @param {object} [content] a Blob is sent as it is, anything else as JSON
 */
export async function post(path, content = {}) {
  const body = content instanceof Blob ? content : JSON.stringify(content);
  return (await request(path, { method: "POST", body })).json();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
