// A small board that is only looked at.

import { svg } from "../dom.js";
import { centreOf, dotsOf, pathOf, UNIT } from "./geometry.js";

/** @import { Side, NodeView, BoardView } from "../types.js" */

/**
 * @param {BoardView} view The tree's root.
 * @param {NodeView[]} path From there to the node that is shown.
 */
export function thumbnail(view, path) {
  const owners = [...view.owners];
  for (const [box, side] of path.flatMap((node) => node.boxes)) owners[box] = side;

  const boxes = (/** @type {Side} */ side) => {
    const corners = [...owners.keys()]
      .filter((box) => owners[box] === side)
      .map((box) => centreOf(view, box).map((at) => at - UNIT / 2));
    return svg("path", {
      class: `boxes side-${side}`,
      d: corners.map((corner) => `M${corner}h${UNIT}v${UNIT}h${-UNIT}Z`).join(""),
    });
  };
  const last = path.at(-1);

  return svg(
    "svg",
    {
      class: "thumbnail",
      viewBox: `-20 -20 ${UNIT * view.width + 40} ${UNIT * view.height + 40}`,
      "aria-hidden": "true",
    },
    boxes("A"),
    boxes("B"),
    svg("path", {
      class: "lines",
      d: pathOf(view, [...view.drawn, ...path.flatMap((node) => node.lines)]) + dotsOf(view),
    }),
    last && svg("path", { class: `last side-${last.side}`, d: pathOf(view, last.lines.slice(0, 1)) }),
  );
}
