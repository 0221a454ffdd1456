// A game's turning points, with an explanation and another try at each mistake.

import { first, gameIn, go, keep, numberIn, offerForStudy, setLink } from "../address.js";
import { follow } from "../api.js";
import { nameOf } from "../board/geometry.js";
import { Stage } from "../board/stage.js";
import { button, card, note, onKeys, panel, row, sideBadge } from "../controls.js";
import { fill, html } from "../dom.js";
import { attempt, puzzleOf } from "../parts/attempt.js";
import { explainMistake } from "../parts/mistake.js";
import { askForFile } from "../parts/open.js";
import { isTurningPoint, valueGraph } from "../parts/value_graph.js";
import { addMistakes } from "../storage.js";
import { restartable } from "../tasks.js";
import { counted } from "../words.js";
import { OWN_MISTAKES } from "./practise.js";

/** @import { Context, ProgressRow, GameAddress, GameReview, MoveRow, Side, BoardView } from "../types.js" */

/** @type {Map<string, GameReview>} So that a look at another screen costs no second review. */
const reviewed = new Map();

/** @param {Context} context */
export async function review(context) {
  const { root, params, setup, signal } = context;
  const game = gameIn(params);
  const stage = new Stage(signal);
  const aside = panel();

  root.append(stage.element, aside);
  const view = await stage.show(game);

  if (game.moves.length === 0) {
    const open = button("Open a game", () => askForFile(setup), { class: "primary" });
    fill(
      aside,
      card(
        "Review a game",
        note("Play one, or paste or drop one here. You will see where it turned, and why."),
        open,
      ),
    );
    return;
  }

  offerForStudy("review", game);
  const key = JSON.stringify(game);
  const result = reviewed.get(key) ?? (await work(game, aside, signal));
  reviewed.set(key, result);
  present(context, { game, view, stage, aside }, result);
}

/**
 * @param {GameAddress} game
 * @param {HTMLElement} aside
 * @param {AbortSignal} signal
 */
function work(game, aside, signal) {
  const bar = html("progress", { "aria-label": "Progress" });
  const doing = note();
  fill(aside, card("Reviewing", bar, doing));

  const onReport = (/** @type {ProgressRow} */ { phase, steps }) => {
    if (!phase) {
      bar.value += steps;
      return;
    }
    Object.assign(bar, { max: steps || 1, value: 0 });
    fill(doing, phase === "reviewing" ? "Working back from the last move…" : "Explaining the mistakes…");
  };
  return follow("review", game, onReport, signal);
}

/**
 * @param {Context} context
 * @param {{ game: GameAddress, view: BoardView, stage: Stage, aside: HTMLElement }} screen
 * @param {GameReview} review
 */
function present({ params, signal }, { game, view, stage, aside }, { moves, summary }) {
  const side = params.get("side") ?? undefined;
  const mistakes = moves.filter((move) => move.explanation);
  const before = (/** @type {MoveRow} */ { move }) => first(game, move - 1);
  let at = 0;

  const nextPlace = restartable(signal);
  const graph = valueGraph(moves, goTo);
  const detail = html("div", { class: "detail", "aria-live": "polite" });

  /** @param {number} count Of the moves that are shown. */
  function point(count) {
    at = Math.min(Math.max(count, 0), moves.length);
    keep("review", { ...game, side, at });
    setLink("tree", first(game, at));
    graph.pointAt(at);
    return nextPlace();
  }

  /** @param {number} count */
  function goTo(count) {
    point(count);
    const move = moves[at - 1];
    const actions =
      move?.explanation &&
      row(
        button("Try again", () => tryAgain(move), { class: "primary" }),
        button("Explain", () => explain(move)),
      );

    fill(detail, html("p", {}, ...(move ? describe(move, view) : ["The start of the game."])), actions);
    return stage.show(first(game, at), move?.explanation ? [{ line: move.line, kind: "wrong" }] : []);
  }

  /** @param {MoveRow} mistake */
  function explain(mistake) {
    const { element } = explainMistake(stage, before(mistake), mistake, point(mistake.move));
    fill(detail, html("p", {}, ...describe(mistake, view)), element);
    return stage.show(before(mistake), [
      { line: mistake.line, kind: "wrong" },
      { line: mistake.best, kind: "right" },
    ]);
  }

  /** @param {MoveRow} mistake */
  function tryAgain(mistake) {
    const feedback = html("div");
    fill(
      detail,
      feedback,
      row(
        button("Try again", () => tryAgain(mistake)),
        button("Explain", () => explain(mistake)),
      ),
    );
    return attempt(stage, puzzleOf(before(mistake), mistake), { feedback, signal: point(mistake.move) });
  }

  /** @param {string | undefined} mover */
  function puzzlesOf(mover) {
    const proven = mistakes.filter((move) => move.mover === mover && move.outcome_proven);
    return proven.map((move) => puzzleOf(before(move), move));
  }

  /** @param {Side} mover */
  function practiseButton(mover) {
    const practise = () => {
      addMistakes(puzzlesOf(mover));
      go("practise", { set: OWN_MISTAKES });
    };
    const isWanted = (side ?? mover) === mover && puzzlesOf(mover).length > 0;
    return isWanted && button(`Practise ${side ? "your" : `${mover}'s`} mistakes`, practise);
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

  fill(
    aside,
    card(
      "The game",
      graph.element,
      note(conclusion(summary, lastTurn), hasEstimates && " The dotted part is the search's estimate."),
      button("Analyse from here", () => go("analyse", { ...game, at })),
    ),
    card("This move", detail),
    card(
      counted(mistakes.length, "mistake"),
      html("ul", { class: "mistakes" }, ...items),
      row(practiseButton("A"), practiseButton("B")),
    ),
  );
  addMistakes(puzzlesOf(side));
  goTo(
    numberIn(params, "at") ?? summary.decisive_move ?? summary.proven_lost_from ?? lastTurn ?? moves.length,
  );
}

/**
 * @param {GameReview["summary"]} summary
 * @param {number} [lastTurn]
 */
function conclusion(
  { decisive_move: move, decisive_proven: isProven, loser, proven_lost_from: from },
  lastTurn,
) {
  const proof = `The game is proven lost for ${loser} from ${from === 1 ? "its start" : `move ${from} on`}.`;

  if (move && isProven) return `The game was lost at move ${move}.`;
  if (move) return `The game seems to have been lost at move ${move}.${from ? ` ${proof}` : ""}`;
  if (from) return proof;
  return lastTurn ? `The game last turned at move ${lastTurn}.` : "No single move decided the game.";
}

/**
 * @param {MoveRow} move
 * @param {BoardView} view
 */
function describe(move, view) {
  return [sideBadge(move.mover), html("b", {}, `${move.move}. ${nameOf(view, move.line)}`), ` ${cost(move)}`];
}

/** @param {MoveRow} move */
function cost(move) {
  const { explanation, outcome_proven: isProven, boxes_lost } = move;
  const isLost = (move.value ?? 0) < 0;

  if (!isProven) return explanation ? "seems to lose the game" : "";
  if (isTurningPoint(move)) return isLost ? "loses the game" : "lets the win slip";
  return boxes_lost ? `costs ${counted(boxes_lost, "box")}${isLost ? " of a lost game" : ""}` : "";
}
