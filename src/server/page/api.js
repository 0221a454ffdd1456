// Talks to the server. Aborting a request also ends its search there.

import { Refusal, ServerGone, untilAnswered } from "./notice.js";
import { kept } from "./storage.js";

/** @import { GameAddress, GameFile, ReadRequest, Routes, Streams } from "./types.js" */

/**
 * It fails only by `signal`. Until then, the user may try again.
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {Routes[Route][0]} request
 * @param {AbortSignal} signal
 */
export function ask(route, request, signal) {
  return untilAnswered(() => askOnce(route, request, signal), signal);
}

/**
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {Routes[Route][0]} request
 * @param {AbortSignal} signal
 * @returns {Promise<Routes[Route][1]>}
 */
export async function askOnce(route, request, signal) {
  const response = await post(route, asJson(request), signal);
  const answer = await whileConnected(response.json());
  signal.throwIfAborted();
  return answer;
}

/**
 * As `ask`, for a route that reports as it goes.
 * @template {keyof Streams} Route
 * @param {Route} route
 * @param {GameAddress} game
 * @param {(report: Streams[Route][0]) => void} onReport
 * @param {AbortSignal} signal
 */
export function follow(route, game, onReport, signal) {
  return untilAnswered(() => followOnce(route, game, onReport, signal), signal);
}

/**
 * @template {keyof Streams} Route
 * @param {Route} route
 * @param {GameAddress} game
 * @param {(report: Streams[Route][0]) => void} onReport
 * @param {AbortSignal} signal
 * @returns {Promise<Streams[Route][1]>}
 */
async function followOnce(route, game, onReport, signal) {
  const response = await post(route, asJson(game), signal);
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
 * Each game in it gets the notation that the answer is to use.
 * @param {unknown} request
 */
function asJson(request) {
  const { notation } = kept();
  return JSON.stringify(request, (_, value) =>
    value?.start && value.moves ? { ...value, notation } : value,
  );
}

/**
 * @param {string} route
 * @param {string | Blob} body
 * @param {AbortSignal} [signal]
 */
async function post(route, body, signal) {
  const headers = { "Content-Type": body instanceof Blob ? "application/octet-stream" : "application/json" };
  const response = await whileConnected(fetch(`api/${route}`, { method: "POST", headers, body, signal }));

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
