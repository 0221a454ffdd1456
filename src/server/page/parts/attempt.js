// A try at finding the right line, in a puzzle or at a mistake of a game.

import { ask } from "../api.js";
import { nameOf } from "../board/geometry.js";
import { busy, note } from "../controls.js";
import { fill, html } from "../dom.js";
import { after, first } from "../games.js";
import { counted } from "../words.js";
import { explainMistake } from "./mistake.js";

/** @import { Stage } from "../board/stage.js" */
/** @import { Puzzle, PuzzleName, MoveRow, GameAddress, Side } from "../types.js" */

/**
 * Waits for the user's line, and answers it in `feedback`. Resolves to whether it was right.
 * @param {Stage} stage
 * @param {Puzzle} puzzle
 * @param {{ feedback: HTMLElement, signal: AbortSignal, name?: PuzzleName, asks?: string }} options
 */
export async function attempt(stage, puzzle, { feedback, signal, name, asks }) {
  const { game, every_box = false } = puzzle;
  const view = await stage.show(game);
  fill(feedback, html("p", { class: "task" }, asks ?? task(puzzle, view.mover)));
  stage.invite({ wholeChains: false });

  /** @type {number[]} */
  const [line = 0] = await new Promise((resolve) => {
    stage.onLines = resolve;
  });
  signal.throwIfAborted();
  stage.uninvite();
  fill(feedback, note(busy("Checking…")));

  const verdict = await ask("verdict", { game, line, every_box, puzzle: name }, signal);
  const played = nameOf(view, line);

  if (verdict.right) {
    const heading =
      verdict.outcome_proven || name ? `✓ ${played} is right.` : `✓ ${played} looks right to the search.`;
    const better = verdict.boxes_lost
      ? `${nameOf(view, verdict.best)} gets ${counted(verdict.boxes_lost, "box")} more.`
      : "";
    fill(feedback, html("p", { class: "verdict right" }, heading), better && note(better));
    bringIntoView(feedback);
    await stage.show(after(game, [line]), [{ line, kind: "right" }]);
    return true;
  }

  // The explanation names the best line, so it waits until it is asked for.
  const { element, playOut } = explainMistake(stage, game, verdict, signal);
  const why = html("details", {}, html("summary", {}, "Why not? This gives the answer away."));
  why.append(...element.querySelectorAll(".statements"));

  fill(
    feedback,
    html("p", { class: "verdict wrong" }, `✕ ${played} is not it.`),
    element,
    verdict.explanation && why,
  );
  bringIntoView(feedback);
  playOut();
  return false;
}

/**
 * On a phone the verdict lies below the board, as much of which as possible should stay in view.
 * @param {HTMLElement} feedback
 */
function bringIntoView(feedback) {
  feedback.querySelector(".verdict")?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Puzzle} puzzle
 * @param {Side | null} mover
 */
function task({ outcome, every_box }, mover) {
  if (every_box) return `${mover} to move, and get the most boxes.`;
  if (outcome && outcome !== "loss") return `${mover} to move and ${outcome}.`;
  return `${mover} to move. Find the line that is sought.`;
}

/**
 * @param {GameAddress} game The one that has the mistake.
 * @param {MoveRow} mistake
 * @returns {Puzzle}
 */
export function puzzleOf(game, { move, best, value, best_value, outcome_proven }) {
  const outcome = (best_value ?? 0) > 0 ? "win" : "draw";
  const every_box = outcome_proven && value === best_value;
  return {
    name: `Move ${move}`,
    game: first(game, move - 1),
    outcome: outcome_proven ? outcome : null,
    answers: [best],
    every_box,
  };
}
