// The address holds all that a screen shows, as `#/SCREEN?start=5x5&moves=0,1`.

import { keyOf } from "./games.js";
import { inThisTab, keepInThisTab } from "./storage.js";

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

/** Browsers ignore a page that changes its address much more often, as it would while an arrow key is held. */
const MOST_CHANGES = 30;
const IN_MILLISECONDS = 10_000;

/** @type {number[]} */
let changeTimes = [];
let pendingChange = 0;
/** That of the open screen. Back changes the address some time before the screen hears of it. */
let ownAddress = "";

/** A screen opens at the present address. */
export function takeAddress() {
  clearTimeout(pendingChange);
  ownAddress = location.hash;
}

/**
 * Records the state of the screen that is open.
 * @param {string} screen
 * @param {Params | GameAddress} params
 */
export function keep(screen, params) {
  const address = addressOf(screen, params);
  const change = () => {
    if (location.hash !== ownAddress || ownAddress === address) return;

    changeTimes.push(performance.now());
    history.replaceState(null, "", address);
    ownAddress = location.hash;
  };

  setLink(screen, params);
  clearTimeout(pendingChange);
  changeTimes = changeTimes.filter((time) => time > performance.now() - IN_MILLISECONDS);

  if (changeTimes.length < MOST_CHANGES) change();
  else pendingChange = setTimeout(change, IN_MILLISECONDS / MOST_CHANGES);
}

/**
 * @param {string} screen
 * @param {Params | GameAddress} params
 */
export function go(screen, params) {
  history.pushState(null, "", addressOf(screen, params));
  reopen();
}

export function reopen() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * Sets where the header's link to a screen leads. That lasts through a reload.
 * @param {string} screen
 * @param {Params | GameAddress} params
 */
export function setLink(screen, params) {
  keepInThisTab({ links: { ...inThisTab().links, [screen]: addressOf(screen, params) } });
  showLinks();
}

export function showLinks() {
  for (const [screen, address] of Object.entries(inThisTab().links ?? {})) {
    document.querySelector(`nav a[data-screen=${screen}]`)?.setAttribute("href", address);
  }
}

/**
 * Has the other screens that study a game open on this one. Offering it again changes nothing, so that a look
 * back at a game does not cost the variations that were added to it.
 * @param {string} source
 * @param {GameAddress} game
 */
export function offerForStudy(source, game) {
  const { offered = {} } = inThisTab();
  const key = keyOf(game);
  const isOld = source === "review" ? Object.values(offered).includes(key) : offered[source] === key;
  keepInThisTab({ offered: { ...offered, [source]: key } });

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
