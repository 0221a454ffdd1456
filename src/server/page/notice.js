// The strip below the header, for what went wrong and for remarks.

import { button } from "./controls.js";
import { fill, html } from "./dom.js";

/** The engine said why not. */
export class Refusal extends Error {}

/** The server did not answer. */
export class ServerGone extends Error {}

/** @type {Set<() => void>} Each sends a request again that has failed. */
const waiting = new Set();
/** Whether the strip is about a request that nobody waits for any more. */
let isGivenUp = false;
/** Whether the user has done something else since. */
let isStale = false;
let lastCause = "";

/**
 * @param {string} text
 * @param {HTMLElement} [action]
 */
export function notify(text, action = button("Close", clearNotice)) {
  const strip = document.querySelector("#notice");
  if (strip) fill(strip, html("span", {}, text), action);
  isGivenUp = isStale = false;
}

/** What comes back is the strip about any request that still waits. */
export function clearNotice() {
  if (waiting.size > 0) notify(lastCause, button("Try again", tryAgain));
  else document.querySelector("#notice")?.replaceChildren();
  isGivenUp = isStale = false;
}

function tryAgain() {
  for (const goOn of waiting) goOn();
}

/** @param {unknown} error */
export function causeOf(error) {
  if (error instanceof Refusal) return `That did not work: ${error.message}`;
  if (!(error instanceof ServerGone)) throw error;
  return "dotzero does not answer. If it has stopped, start “dotzero serve” again: nothing is lost.";
}

/**
 * Does `request` until it succeeds. After each failure the user is told why, and chooses when to try again.
 * @template Answer
 * @param {() => Promise<Answer>} request
 * @param {AbortSignal} signal
 */
export async function untilAnswered(request, signal) {
  for (;;) {
    try {
      const wasStale = isStale;
      const answer = await request();
      if (wasStale && isStale) clearNotice();
      return answer;
    } catch (error) {
      signal.throwIfAborted();
      await offerRetry(causeOf(error), signal);
      signal.throwIfAborted();
    }
  }
}

/**
 * @param {string} cause
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
function offerRetry(cause, signal) {
  return new Promise((resolve) => {
    const goOn = () => {
      if (waiting.delete(goOn) && waiting.size === 0) {
        clearNotice();
        markBusy(true);
      }
      resolve();
    };

    waiting.add(goOn);
    signal.addEventListener("abort", goOn);
    lastCause = cause;
    clearNotice();
    markBusy(false);
  });
}

/** @param {boolean} isAtWork */
function markBusy(isAtWork) {
  for (const element of document.querySelectorAll("[data-busy]")) {
    fill(element, isAtWork ? element.getAttribute("data-busy") : "No answer");
  }
}

/** For the requests that are not worth trying again as they are. The user's next one that works clears the strip. */
export function showFailures() {
  for (const action of ["pointerdown", "keydown", "click"]) {
    addEventListener(
      action,
      () => {
        isStale = isGivenUp;
      },
      { capture: true },
    );
  }

  addEventListener("unhandledrejection", (event) => {
    const { reason } = event;

    if (reason instanceof Refusal || reason instanceof ServerGone) {
      notify(causeOf(reason));
      isGivenUp = true;
    } else if (reason?.name !== "AbortError") {
      return;
    }
    event.preventDefault();
  });
}
