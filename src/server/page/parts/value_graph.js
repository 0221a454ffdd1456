// A game's value from move to move, with its turning points. Up is good for A.

import { svg } from "../dom.js";

/** @import { MoveRow } from "../types.js" */

const WIDTH = 360;
const HALF_HEIGHT = 52;

/** @param {MoveRow} move */
export function isTurningPoint({ value, best_value }) {
  return (value ?? 0) < (best_value ?? 0);
}

/**
 * @param {MoveRow[]} moves
 * @param {(move: number) => unknown} onMove Gets the number of moves up to the place that is clicked.
 */
export function valueGraph(moves, onMove) {
  const step = WIDTH / moves.length;
  const height = (/** @type {MoveRow} */ { mover }, /** @type {number | null} */ value) =>
    HALF_HEIGHT * (mover === "A" ? -1 : 1) * (value ?? 0);
  const points = moves.map((move) => [step * move.move, height(move, move.value)]);
  points.unshift([0, moves[0] ? height(moves[0], moves[0].best_value) : 0]);

  const area = (/** @type {string} */ side, /** @type {number} */ top) =>
    svg(
      "svg",
      { y: top, width: WIDTH, height: HALF_HEIGHT, viewBox: `0 ${top} ${WIDTH} ${HALF_HEIGHT}` },
      svg("path", { class: `area side-${side}`, d: `M0,0L${points.join("L")}V0Z` }),
    );
  const segments = (/** @type {boolean} */ isProven) =>
    moves
      .filter((move) => move.outcome_proven === isProven)
      .map(({ move }) => `M${points[move - 1]}L${points[move]}`)
      .join("");

  const mistakes = moves
    .filter((move) => move.explanation)
    .map((move) => {
      const [cx, cy] = points[move.move] ?? [];
      const kind = isTurningPoint(move) ? "turning-point" : "slip";
      return svg("circle", { class: `${kind} side-${move.mover}`, cx, cy, r: kind === "slip" ? 2.5 : 5 });
    });
  const columns = points.map(([x = 0], move) =>
    svg("rect", {
      class: "column",
      x: x - step / 2,
      y: -HALF_HEIGHT,
      width: step,
      height: 2 * HALF_HEIGHT,
      onclick: () => onMove(move),
    }),
  );
  const cursor = svg("path", { class: "now" });

  const element = svg(
    "svg",
    {
      class: "value-graph",
      viewBox: `-22 ${-HALF_HEIGHT - 8} ${WIDTH + 30} ${2 * HALF_HEIGHT + 16}`,
      role: "img",
      "aria-label": "The game's value after each move",
    },
    svg("text", { class: "side-A", x: -20, y: -HALF_HEIGHT + 8 }, "A"),
    svg("text", { class: "side-B", x: -20, y: HALF_HEIGHT }, "B"),
    area("A", -HALF_HEIGHT),
    area("B", 0),
    svg("path", { class: "level", d: `M0,0H${WIDTH}` }),
    svg("path", { class: "curve", d: segments(true) }),
    svg("path", { class: "curve estimated", d: segments(false) }),
    cursor,
    ...mistakes,
    ...columns,
  );

  const pointAt = (/** @type {number} */ move) =>
    cursor.setAttribute("d", `M${step * move},${-HALF_HEIGHT - 6}V${HALF_HEIGHT + 6}`);
  return { element, pointAt };
}
