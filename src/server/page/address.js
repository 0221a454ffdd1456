// The address holds all that a screen shows, as `#/SCREEN?start=5x5&moves=0,1`.

/** @import { GameAddress } from "./types.js" */
/** @typedef {Record<string, string | number | number[] | undefined>} Params */

export function readAddress() {
  const [, screen = "", query = ""] = /^#\/(\w*)\??(.*)/.exec(location.hash) ?? [];
  return { screen, params: new URLSearchParams(query) };
}

/**
 * @param {string} screen
 * @param {Params | GameAddress} params
 */
export function addressOf(screen, params) {
  const given = Object.entries(params).filter(([, value]) => `${value ?? ""}` !== "");
  const query = given.map(
    ([name, value]) => `${name}=${encodeURIComponent(`${value}`).replaceAll("%2C", ",")}`,
  );
  return `#/${screen}?${query.join("&")}`;
}

/** Browsers ignore a page that changes its address more often, as it would while an arrow key is held. */
const BETWEEN_CHANGES = 100;
let lastChange = -BETWEEN_CHANGES;
let pendingChange = 0;

addEventListener("hashchange", () => clearTimeout(pendingChange));

/**
 * Records the state of the screen that is open.
 * @param {string} screen
 * @param {Params | GameAddress} params
 */
export function keep(screen, params) {
  const change = () => {
    lastChange = performance.now();
    history.replaceState(null, "", addressOf(screen, params));
  };
  const wait = lastChange + BETWEEN_CHANGES - performance.now();

  setLink(screen, params);
  clearTimeout(pendingChange);
  if (wait > 0) pendingChange = setTimeout(change, wait);
  else change();
}

/**
 * @param {string} screen
 * @param {Params | GameAddress} params
 */
export function go(screen, params) {
  history.pushState(null, "", addressOf(screen, params));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * Sets where the header's link to a screen leads.
 * @param {string} screen
 * @param {Params | GameAddress} params
 */
export function setLink(screen, params) {
  document.querySelector(`nav a[data-screen=${screen}]`)?.setAttribute("href", addressOf(screen, params));
}

/** @type {Map<string, string>} By screen: the game that it last offered. */
const offered = new Map();

/**
 * Has the other screens that study a game open on this one. Offering it again changes nothing, so that a look
 * back at a game does not cost the variations that were added to it.
 * @param {string} source
 * @param {GameAddress} game
 */
export function offerForStudy(source, game) {
  const key = JSON.stringify(game);
  const isOld = source === "review" ? [...offered.values()].includes(key) : offered.get(source) === key;
  offered.set(source, key);

  for (const screen of isOld ? [] : ["analyse", "review", "tree"]) {
    if (screen !== source) setLink(screen, game);
  }
}

/**
 * @param {URLSearchParams} params
 * @returns {GameAddress}
 */
export function gameIn(params) {
  return {
    start: params.get("start") ?? "5x5",
    moves: (params.get("moves")?.match(/\d+/g) ?? []).map(Number),
  };
}

/**
 * @param {URLSearchParams} params
 * @param {string} name
 * @returns {number | undefined}
 */
export function numberIn(params, name) {
  const text = params.get(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/**
 * @param {GameAddress} game
 * @param {number[]} lines
 * @returns {GameAddress}
 */
export function after({ start, moves }, lines) {
  return { start, moves: [...moves, ...lines] };
}

/**
 * @param {GameAddress} game
 * @param {number} count
 * @returns {GameAddress}
 */
export function first({ start, moves }, count) {
  return { start, moves: moves.slice(0, count) };
}
