// What the browser keeps between visits.

/** @import { Puzzle } from "./types.js" */

/**
 * @typedef {object} Kept
 * @property {"light" | "dark"} [theme]
 * @property {number} [level]
 * @property {string} [set] The puzzles that were last practised.
 * @property {Record<string, number[]>} [solved] By set.
 * @property {Puzzle[]} [mistakes] From the user's own games.
 */

const KEY = "dotzero";

/** @returns {Kept} */
export function kept() {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "{}") ?? {};
  } catch {
    return {};
  }
}

/** @param {Kept} changes */
export function store(changes) {
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...kept(), ...changes }));
  } catch {
    // A browser may forbid it. All else still works.
  }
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

/** @param {Puzzle[]} puzzles */
export function addMistakes(puzzles) {
  const known = kept().mistakes ?? [];
  const games = new Set(known.map(({ game }) => JSON.stringify(game)));
  store({ mistakes: [...known, ...puzzles.filter(({ game }) => !games.has(JSON.stringify(game)))] });
}
