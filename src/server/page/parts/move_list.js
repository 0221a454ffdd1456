// The moves of a game with their variations, to click on.

import { nameOf } from "../board/geometry.js";
import { note } from "../controls.js";
import { fill, html } from "../dom.js";
import { pathTo, written } from "../variations.js";

/** @import { BoardView } from "../types.js" */
/** @import { Move, Variations } from "../variations.js" */

/**
 * @param {HTMLElement} list
 * @param {Variations} variations
 * @param {BoardView} view
 * @param {(move: Move) => unknown} onMove
 */
export function showMoves(list, variations, view, onMove) {
  fill(list, variations.root.children.length === 0 && note("Draw a line, or paste a game."));
  let parent = list;

  for (const token of written(variations.root)) {
    if (token === "(") {
      parent = parent.appendChild(html("div", { class: "variation" }));
    } else if (token === ")") {
      parent = parent.parentElement ?? list;
    } else {
      // The arrow keys reach each move, so Tab need not.
      const attributes = {
        type: "button",
        tabindex: -1,
        class: `move side-${token.side}`,
        onclick: () => onMove(token),
      };
      const move = html(
        "button",
        attributes,
        html("small", {}, view.notation === "golem" ? turnOf(token) : pathTo(token).length),
        nameOf(view, token.line),
      );
      move.classList.toggle("current", token === variations.current);
      parent.append(move);
    }
  }

  const current = list.querySelector(".current");
  list.scrollTop = current instanceof HTMLElement ? current.offsetTop - 2 * current.offsetHeight : 0;
}

/**
 * Nothing, until the server has said who drew each line on the way.
 * @param {Move} move
 */
function turnOf(move) {
  const sides = pathTo(move).map(({ side }) => side);
  return sides.every(Boolean) && sides.filter((side, index) => side !== sides[index - 1]).length;
}
