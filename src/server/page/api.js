// Talks to the server. Aborting a request also ends its search there.

/** @import { GameAddress, GameFile, ReadRequest, Routes, Streams } from "./types.js" */

/** The server said why not. */
export class Refusal extends Error {}

/** The server did not answer. */
export class ServerGone extends Error {}

/**
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {Routes[Route][0]} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Routes[Route][1]>}
 */
export async function ask(route, request, signal) {
  const response = await post(route, JSON.stringify(request), signal);
  const answer = await whileConnected(response.json());
  signal?.throwIfAborted();
  return answer;
}

/**
 * @template {keyof Streams} Route
 * @param {Route} route
 * @param {GameAddress} game
 * @param {(report: Streams[Route][0]) => void} onReport
 * @param {AbortSignal} signal
 * @returns {Promise<Streams[Route][1]>}
 */
export async function follow(route, game, onReport, signal) {
  const response = await post(route, JSON.stringify(game), signal);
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
 * @param {string} route
 * @param {string | Blob} body
 * @param {AbortSignal} [signal]
 */
async function post(route, body, signal) {
  const headers = { "Content-Type": body instanceof Blob ? "application/octet-stream" : "application/json" };
  const response = await whileConnected(fetch(`api/${route}`, { method: "POST", headers, body, signal }));

  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/**
 * @template Value
 * @param {Promise<Value>} transfer
 */
function whileConnected(transfer) {
  return transfer.catch((error) => Promise.reject(error instanceof TypeError ? new ServerGone() : error));
}
