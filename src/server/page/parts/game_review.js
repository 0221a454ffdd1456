// A reviewed game to step through: its graph, its mistakes and their explanations.

import { nameOf } from "../board/geometry.js";
import { button, card, note, onKeys, row, sideBadge } from "../controls.js";
import { fill, html } from "../dom.js";
import { first } from "../games.js";
import { restartable } from "../tasks.js";
import { counted } from "../words.js";
import { explainMistake } from "./mistake.js";
import { isTurningPoint, valueGraph } from "./value_graph.js";

/** @import { Stage } from "../board/stage.js" */
/** @import { BoardView, GameAddress, GameReview, MoveRow } from "../types.js" */

/**
 * @typedef {object} ReviewScreen
 * @property {GameAddress} game
 * @property {BoardView} view
 * @property {Stage} stage
 * @property {AbortSignal} signal
 * @property {number} [at] The moves that are shown at first.
 * @property {(at: number) => unknown} [onPlace]
 * @property {(mistake: MoveRow, feedback: HTMLElement, signal: AbortSignal) => unknown} [onTry]
 */

/**
 * Returns its cards.
 * @param {GameReview} review
 * @param {ReviewScreen} screen
 */
export function gameReview({ moves, summary }, screen) {
  const { game, view, stage, signal, onPlace, onTry } = screen;
  const mistakes = moves.filter((move) => move.explanation);
  let at = 0;

  const nextPlace = restartable(signal);
  const graph = valueGraph(moves, goTo);
  const detail = html("div", { class: "detail", "aria-live": "polite" });

  /** @param {number} count Of the moves that are shown. */
  function point(count) {
    at = Math.min(Math.max(count, 0), moves.length);
    onPlace?.(at);
    graph.pointAt(at);
    return nextPlace();
  }

  /** @param {MoveRow} mistake */
  function actions(mistake) {
    return row(
      onTry && button("Try again", () => tryAgain(mistake), { class: "primary" }),
      button("Explain", () => explain(mistake)),
    );
  }

  /** @param {number} count */
  function goTo(count) {
    point(count);
    const move = moves[at - 1];
    const text = html("p", {}, ...(move ? describe(move, view) : ["The start of the game."]));

    fill(detail, text, move?.explanation && actions(move));
    return stage.show(first(game, at), move?.explanation ? [{ line: move.line, kind: "wrong" }] : []);
  }

  /** @param {MoveRow} mistake */
  function explain(mistake) {
    const before = first(game, mistake.move - 1);
    const { element } = explainMistake(stage, before, mistake, point(mistake.move));

    fill(detail, html("p", {}, ...describe(mistake, view)), actions(mistake), element);
    return stage.show(before, [
      { line: mistake.line, kind: "wrong" },
      { line: mistake.best, kind: "right" },
    ]);
  }

  /** @param {MoveRow} mistake */
  function tryAgain(mistake) {
    const feedback = html("div");
    fill(detail, feedback, actions(mistake));
    return onTry?.(mistake, feedback, point(mistake.move));
  }

  const keys = {
    ArrowLeft: () => goTo(at - 1),
    ArrowRight: () => goTo(at + 1),
    Home: () => goTo(0),
    End: () => goTo(moves.length),
  };
  onKeys(keys, signal);
  stage.offerSteps(keys);

  const items = mistakes.map((move) =>
    html(
      "li",
      {},
      html("button", { type: "button", onclick: () => goTo(move.move) }, ...describe(move, view)),
    ),
  );
  const lastTurn = mistakes.findLast(isTurningPoint)?.move;
  const hasEstimates = moves.some((move) => !move.outcome_proven);
  const place = (/** @type {number} */ move) =>
    view.notation === "golem" ? `turn ${moves[move - 1]?.turn}` : `move ${move}`;

  goTo(screen.at ?? summary.decisive_move ?? summary.proven_lost_from ?? lastTurn ?? moves.length);
  return {
    overview: card(
      "The game",
      graph.element,
      note(
        conclusion(summary, place, lastTurn),
        hasEstimates && " The dotted part is the search's estimate.",
      ),
    ),
    move: card("This move", detail),
    mistakes: card(counted(mistakes.length, "mistake"), html("ul", { class: "mistakes" }, ...items)),
  };
}

/**
 * @param {GameReview["summary"]} summary
 * @param {(move: number) => string} place
 * @param {number} [lastTurn]
 */
function conclusion(
  { decisive_move: move, decisive_proven: isProven, loser, proven_lost_from: from },
  place,
  lastTurn,
) {
  const proof =
    from && `The game is proven lost for ${loser} from ${from === 1 ? "its start" : `${place(from)} on`}.`;

  if (move && isProven) return `The game was lost at ${place(move)}.`;
  if (move) return `The game seems to have been lost at ${place(move)}.${from ? ` ${proof}` : ""}`;
  if (proof) return proof;
  return lastTurn ? `The game last turned at ${place(lastTurn)}.` : "No single move decided the game.";
}

/**
 * @param {MoveRow} move
 * @param {BoardView} view
 */
function describe(move, view) {
  const number = view.notation === "golem" ? move.turn : move.move;
  return [sideBadge(move.mover), html("b", {}, `${number}. ${nameOf(view, move.line)}`), ` ${cost(move)}`];
}

/** @param {MoveRow} move */
function cost(move) {
  const { explanation, outcome_proven: isProven, boxes_lost } = move;
  const isLost = (move.value ?? 0) < 0;

  if (!isProven) return explanation ? "seems to lose the game" : "";
  if (isTurningPoint(move)) return isLost ? "loses the game" : "lets the win slip";
  return boxes_lost ? `costs ${counted(boxes_lost, "box")}${isLost ? " of a lost game" : ""}` : "";
}
