// A game as the page holds it: its start, and the numbers of its lines.

/** @import { GameAddress } from "./types.js" */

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

/**
 * Tells one game from any other.
 * @param {GameAddress} game
 */
export function keyOf({ start, moves }) {
  return `${start}:${moves}`;
}
