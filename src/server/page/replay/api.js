// In a review that was saved as a file, this stands in for the server. It knows the positions that the review shows.

/** @import { BoardView, GameAddress, Replay } from "../types.js" */

/** @type {Replay} */
export const replay = JSON.parse(document.querySelector("#replay")?.textContent ?? "");

/**
 * @param {"view"} _route
 * @param {GameAddress} game
 * @returns {Promise<BoardView>}
 */
export async function ask(_route, { moves }) {
  const variation = replay.variations.find((steps) =>
    moves.every((line, index) => steps[index]?.line === line),
  );
  const view = structuredClone(replay.start);

  for (const { line, side, boxes, next } of variation?.slice(0, moves.length) ?? []) {
    view.drawn.push(line);
    view.history.push([line, side]);
    view.score[side === "A" ? 0 : 1] += boxes.length;
    view.mover = next;
    for (const box of boxes) view.owners[box] = side;
  }
  view.drawn.sort((a, b) => a - b);
  return view;
}
