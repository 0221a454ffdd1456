// What one player can learn from many games.

import { button, card, note, table } from "../controls.js";

/** @import { GroupResults, PlayerSummary } from "../types.js" */

const RESULTS = ["games", "won", "drawn", "lost"];

/**
 * @param {PlayerSummary} summary
 * @param {(row: number, move: number) => unknown} onMistake
 */
export function playerCards({ turning_points, mistake_kinds, by_side, by_opening }, onMistake) {
  const stretches = turning_points.map(({ board, lines_drawn, lost, won, proven }) => [
    board,
    lines_drawn.join(" to "),
    lost,
    won,
    proven,
  ]);
  const kinds = mistake_kinds.map(({ in_words, count, changed_outcome, boxes_lost, example }) => [
    button(in_words, () => onMistake(...example), { class: "link", title: "Show the worst of them" }),
    count,
    changed_outcome,
    boxes_lost,
  ]);
  const sides = by_side.map((group) => [group.board, group.side, ...resultsOf(group)]);
  const openings = by_opening.map((group) => [group.board, group.side, group.opening, ...resultsOf(group)]);

  return [
    card(
      "Where the games turn",
      table(["board", "lines drawn", "lost there", "won there", "proven"], stretches),
      note(
        "Each game counts at the move that decided it. Where that is not proven, it is the search's estimate.",
      ),
    ),
    card("Proven mistakes", table(["kind", "times", "cost the result", "boxes lost"], kinds)),
    card("By side", table(["board", "side", ...RESULTS], sides)),
    card(
      "By opening",
      table(["board", "side", "first line", ...RESULTS], openings),
      note("A line stands for its mirrors too. Analyse has the openings move by move."),
    ),
  ];
}

/** @param {GroupResults} group */
function resultsOf({ games, wins, draws, losses }) {
  return [games, wins, draws, losses];
}
