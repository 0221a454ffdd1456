// Where things lie in the board's picture.

/** @import { BoardView } from "../types.js" */
/** @typedef {[number, number]} Place */

/** The side of a box. */
export const UNIT = 100;

/**
 * @param {BoardView} view
 * @param {number} line
 * @returns {[Place, Place]}
 */
export function endsOf(view, line) {
  const [[x1, y1], [x2, y2]] = view.lines[line]?.dots ?? [
    [0, 0],
    [0, 0],
  ];
  return [
    [UNIT * x1, UNIT * y1],
    [UNIT * x2, UNIT * y2],
  ];
}

/**
 * @param {BoardView} view
 * @param {number} line
 * @returns {Place}
 */
export function middleOf(view, line) {
  const [[x1, y1], [x2, y2]] = endsOf(view, line);
  return [(x1 + x2) / 2, (y1 + y2) / 2];
}

/**
 * @param {BoardView} view
 * @param {number} box
 * @returns {Place}
 */
export function centreOf({ width }, box) {
  return [UNIT * ((box % width) + 0.5), UNIT * (Math.floor(box / width) + 0.5)];
}

/**
 * The lines as the data of one path.
 * @param {BoardView} view
 * @param {number[]} lines
 */
export function pathOf(view, lines) {
  return lines.map((line) => `M${endsOf(view, line).join("L")}`).join("");
}

/**
 * Every dot, as a path that has no length and round caps.
 * @param {BoardView} view
 */
export function dotsOf({ width, height }) {
  const dot = (/** @type {number} */ index) =>
    [index % (width + 1), Math.floor(index / (width + 1))].map((at) => UNIT * at);
  return Array.from({ length: (width + 1) * (height + 1) }, (_, index) => `M${dot(index)}h0`).join("");
}

/**
 * Labels grow with the board, so that they stay legible.
 * @param {BoardView} view
 */
export function labelScale({ width, height }) {
  return Math.max(1, Math.max(width, height) / 8);
}

/**
 * @param {BoardView} view
 * @param {number} line
 */
export function nameOf(view, line) {
  return view.lines[line]?.name ?? "";
}
