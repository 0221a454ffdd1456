// Asks the engine, wherever it is. Aborting a request also ends its search.

import { untilAnswered } from "./notice.js";
import { kept } from "./storage.js";
import { send } from "./transport.js";

/** @import { GameAddress, Routes, Streams } from "./types.js" */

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
  const answer = await send(route, asJson(request), signal);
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
 * @returns {Promise<Streams[Route][1]>}
 */
export function follow(route, game, onReport, signal) {
  return untilAnswered(() => send(route, asJson(game), signal, onReport), signal);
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
