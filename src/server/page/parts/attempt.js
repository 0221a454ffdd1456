// A try at finding the right line, in a puzzle or at a mistake of a game.

import { after } from "../address.js";
import { ask } from "../api.js";
import { nameOf } from "../board/geometry.js";
import { note } from "../controls.js";
import { fill, html } from "../dom.js";
import { counted } from "../words.js";
import { explainMistake } from "./mistake.js";

/** @import { Stage } from "../board/stage.js" */
/** @import { Puzzle, PuzzleName, MoveRow, GameAddress, Side } from "../types.js" */

/**
 * Waits for the user's line, and answers it in `feedback`. Resolves to whether it was right.
 * @param {Stage} stage
 * @param {Puzzle} puzzle
 * @param {{ feedback: HTMLElement, signal: AbortSignal, name?: PuzzleName, onPeek?: () => void }} options
 */
export async function attempt(stage, puzzle, { feedback, signal, name, onPeek }) {
  const { game, every_box = false } = puzzle;
  const view = await stage.show(game);
  fill(feedback, html("p", { class: "task" }, task(puzzle, view.mover)));
  stage.invite({ wholeChains: false });

  /** @type {number[]} */
  const [line = 0] = await new Promise((resolve) => {
    stage.onLines = resolve;
  });
  signal.throwIfAborted();
  stage.uninvite();
  fill(feedback, note("Checking…"));

  const verdict = await ask("verdict", { game, line, every_box, puzzle: name }, signal);
  const played = nameOf(view, line);

  if (verdict.right) {
    const heading =
      verdict.outcome_proven || name ? `✓ ${played} is right.` : `✓ ${played} looks right to the search.`;
    const better = verdict.boxes_lost
      ? `${nameOf(view, verdict.best)} gets ${counted(verdict.boxes_lost, "box")} more.`
      : "";
    fill(feedback, html("p", { class: "verdict right" }, heading), better && note(better));
    await stage.show(after(game, [line]), [{ line, kind: "right" }]);
    return true;
  }

  // The explanation names the best line, so it waits until it is asked for.
  const { element, playOut } = explainMistake(stage, game, verdict, signal);
  const why = html(
    "details",
    { ontoggle: onPeek },
    html("summary", {}, "Why not? This gives the answer away."),
  );
  why.append(...element.querySelectorAll(".statements"));

  fill(
    feedback,
    html("p", { class: "verdict wrong" }, `✕ ${played} is not it.`),
    element,
    verdict.explanation && why,
  );
  playOut();
  return false;
}

/**
 * @param {Puzzle} puzzle
 * @param {Side | null} mover
 */
function task({ outcome, every_box }, mover) {
  if (every_box) return `${mover} to move, and get the most boxes.`;
  return outcome && outcome !== "loss"
    ? `${mover} to move and ${outcome}.`
    : `${mover} to move. Find the best line.`;
}

/**
 * @param {GameAddress} game Up to the mistake, and without it.
 * @param {MoveRow} mistake
 * @returns {Puzzle}
 */
export function puzzleOf(game, { move, best, value, best_value, outcome_proven }) {
  const outcome = (best_value ?? 0) > 0 ? "win" : "draw";
  const every_box = outcome_proven && value === best_value;
  return { name: `Move ${move}`, game, outcome: outcome_proven ? outcome : null, answers: [best], every_box };
}
