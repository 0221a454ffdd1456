// Takes requests to the server. In the static site, crates/web/page/transport.js stands in its place.

import { Refusal, ServerGone } from "./notice.js";

/** @import { GameFile, ReadRequest } from "./types.js" */

export const HAS_RUNS = true;

/**
 * @param {string} route
 * @param {string} request In JSON.
 * @param {AbortSignal} signal
 * @param {(report: any) => void} [onReport] For a route that reports as it goes.
 */
export async function send(route, request, signal, onReport) {
  const response = await post(route, request, signal);
  if (!onReport) return whileConnected(response.json());

  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";

  while (reader) {
    const { value, done } = await whileConnected(reader.read());
    signal.throwIfAborted();
    if (done) break;

    const rows = (unfinished + value).split("\n");
    unfinished = rows.pop() ?? "";

    for (const row of rows.map((text) => JSON.parse(text))) {
      if ("result" in row) return row.result;
      if ("error" in row) throw new Refusal(row.error);
      onReport(row);
    }
  }
  throw new Refusal("the engine gave up");
}

/**
 * @param {ReadRequest} request
 * @param {Blob} content
 * @returns {Promise<GameFile>}
 */
export async function read(request, content) {
  const response = await post(`read?${new URLSearchParams(request)}`, content);
  return whileConnected(response.json());
}

/**
 * One of the page's own files.
 * @param {string} name
 */
export async function load(name) {
  return (await accepted(fetch(name))).blob();
}

/**
 * @param {string} route
 * @param {string | Blob} body
 * @param {AbortSignal} [signal]
 */
function post(route, body, signal) {
  const headers = { "Content-Type": body instanceof Blob ? "application/octet-stream" : "application/json" };
  return accepted(fetch(`api/${route}`, { method: "POST", headers, body, signal }));
}

/** @param {Promise<Response>} asked */
async function accepted(asked) {
  const response = await whileConnected(asked);
  if (!response.ok) throw new Refusal((await whileConnected(response.text())) || `status ${response.status}`);
  return response;
}

/**
 * @template Value
 * @param {Promise<Value>} transfer
 */
function whileConnected(transfer) {
  return transfer.catch((error) => Promise.reject(error.name === "AbortError" ? error : new ServerGone()));
}
