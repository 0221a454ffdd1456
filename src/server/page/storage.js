// What the browser keeps: between visits, or for as long as the tab is open.

import { keyOf } from "./games.js";

/** @import { NamedGame, Notation, Puzzle } from "./types.js" */

/**
 * @typedef {object} Kept
 * @property {"light" | "dark"} [theme]
 * @property {Notation} [notation]
 * @property {number} [level]
 * @property {boolean} [shows_chains] In Play.
 * @property {string} [set] The puzzles that were last practised.
 * @property {Record<string, number[]>} [solved] By set.
 * @property {Puzzle[]} [mistakes] From the user's own games.
 */

/**
 * @typedef {object} InThisTab
 * @property {Record<string, string>} [links] By screen: its address.
 * @property {Record<string, string>} [offered] By screen: the game that it last offered for study.
 * @property {{ game: string, sims: number, open: string[] }} [tree] What is unfolded of the last search.
 * @property {NamedGame} [opened] The last game that was taken from a file.
 */

export const OWN_MISTAKES = "Your mistakes";

const KEY = "dotzero";
/** They lie apart, since they are large and seldom change. */
const GAMES_KEY = "dotzero-games";

/** @type {Map<string, string>} What the browser has refused to keep. It lasts until the page is closed. */
const refused = new Map();

/**
 * @param {"localStorage" | "sessionStorage"} place
 * @param {string} key
 */
function load(place, key) {
  try {
    return JSON.parse(refused.get(place + key) ?? window[place].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Returns whether the browser keeps it.
 * @param {"localStorage" | "sessionStorage"} place
 * @param {string} key
 * @param {unknown} value
 */
function save(place, key, value) {
  try {
    window[place].setItem(key, JSON.stringify(value));
    refused.delete(place + key);
  } catch {
    refused.set(place + key, JSON.stringify(value));
  }
  return !refused.has(place + key);
}

/** @returns {Kept} */
export function kept() {
  return load("localStorage", KEY) ?? {};
}

/** @param {Kept} changes */
export function store(changes) {
  return save("localStorage", KEY, { ...kept(), ...changes });
}

/** @returns {InThisTab} */
export function inThisTab() {
  return load("sessionStorage", KEY) ?? {};
}

/** @param {InThisTab} changes */
export function keepInThisTab(changes) {
  save("sessionStorage", KEY, { ...inThisTab(), ...changes });
}

/** @returns {NamedGame[]} */
export function loadedGames() {
  return load("localStorage", GAMES_KEY) ?? [];
}

/** @param {NamedGame[]} games */
export function storeGames(games) {
  return save("localStorage", GAMES_KEY, games);
}

/** @param {string} set */
export function solvedIn(set) {
  return new Set(new Map(Object.entries(kept().solved ?? {})).get(set));
}

/**
 * @param {string} set
 * @param {number} number
 */
export function markSolved(set, number) {
  store({ solved: { ...kept().solved, [set]: [...solvedIn(set).add(number)] } });
}

/**
 * Returns the numbers that they have among the user's mistakes, and whether the browser keeps them.
 * @param {Puzzle[]} puzzles
 */
export function addMistakes(puzzles) {
  const mistakes = kept().mistakes ?? [];
  const known = new Map(mistakes.map(({ game }, index) => [keyOf(game), index + 1]));

  const numbers = puzzles.map((puzzle) => {
    const number = known.get(keyOf(puzzle.game)) ?? mistakes.push(puzzle);
    known.set(keyOf(puzzle.game), number);
    return number;
  });
  return { numbers, isKept: store({ mistakes }) };
}

/**
 * Returns a function that puts it back.
 * @param {number} number
 */
export function deleteMistake(number) {
  const { mistakes = [] } = kept();
  const wasSolved = solvedIn(OWN_MISTAKES).has(number);

  const others = [...solvedIn(OWN_MISTAKES)].filter((each) => each !== number);
  storeMistakes(
    mistakes.toSpliced(number - 1, 1),
    others.map((each) => (each > number ? each - 1 : each)),
  );

  return () => {
    const solved = [...solvedIn(OWN_MISTAKES)].map((each) => (each >= number ? each + 1 : each));
    const restored = (kept().mistakes ?? []).toSpliced(number - 1, 0, ...mistakes.slice(number - 1, number));
    storeMistakes(restored, wasSolved ? [...solved, number] : solved);
  };
}

/**
 * @param {Puzzle[]} mistakes
 * @param {number[]} solved
 */
function storeMistakes(mistakes, solved) {
  store({ mistakes, solved: { ...kept().solved, [OWN_MISTAKES]: solved } });
}
