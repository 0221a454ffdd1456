// Puzzles: Berlekamp's, the solved sets from easy to hard, and the mistakes of one's own games.

import { go, keep, numberIn, offerForStudy } from "../address.js";
import { ask } from "../api.js";
import { Stage } from "../board/stage.js";
import { button, card, field, note, numberInput, panel, row } from "../controls.js";
import { fill, html } from "../dom.js";
import { notify } from "../notice.js";
import { attempt } from "../parts/attempt.js";
import { addMistakes, deleteMistake, kept, markSolved, OWN_MISTAKES, solvedIn, store } from "../storage.js";
import { restartable } from "../tasks.js";

/** @import { Context, Puzzle, Setup } from "../types.js" */
/** @typedef {Setup["puzzle_sets"][number]} PuzzleSet */

/**
 * Adds puzzles to the user's mistakes, and opens the first of them that is not solved.
 * @param {Puzzle[]} puzzles
 */
export function practiseMistakes(puzzles) {
  const { numbers, isKept } = addMistakes(puzzles);
  const solved = solvedIn(OWN_MISTAKES);

  go("practise", { set: OWN_MISTAKES, number: numbers.find((number) => !solved.has(number)) ?? numbers[0] });
  if (!isKept) notify("The browser cannot keep these puzzles beyond this visit.");
}

/** @param {Context} context */
export async function practise({ root, params, setup, signal }) {
  const mistakes = kept().mistakes ?? [];
  const own = { name: OWN_MISTAKES, about: "From the games that you have reviewed", count: mistakes.length };
  const sets = [...setup.puzzle_sets, own];
  const set = sets.find(({ name }) => name === (params.get("set") ?? kept().set)) ?? sets[0] ?? own;
  const number = Math.min(numberIn(params, "number") || nextUnsolved(set, 0), set.count);

  const stage = new Stage(signal);
  const setList = html("ul", { class: "sets" });
  const showSets = () => fill(setList, ...sets.map((each) => setItem(each, each === set)));
  const aside = panel(card("Sets", setList));

  showSets();
  store({ set: set.name });
  keep("practise", { set: set.name, number });
  root.append(stage.element, aside);

  if (set.count === 0) {
    aside.prepend(
      card(set.name, note("There are none yet. Play a game and review it, and your mistakes will be here.")),
    );
    return stage.show({ start: "5x5", moves: [] });
  }

  const name = set === own ? undefined : { set: set.name, number };
  const puzzle = name ? await ask("puzzle", name, signal) : mistakes[number - 1];
  if (!puzzle) return;

  const nextTry = restartable(signal);
  const feedback = html("div", { class: "detail", "aria-live": "polite" });
  const mark = html("p", { class: "note solved" }, solvedIn(set.name).has(number) && "✓ Solved");
  let hasSeenAnswer = false;

  const tryIt = async () => {
    const isRight = await attempt(stage, puzzle, { feedback, signal: nextTry(), name });
    if (!isRight || hasSeenAnswer) return;

    markSolved(set.name, number);
    fill(mark, "✓ Solved");
    showSets();
  };
  const showAnswer = () => {
    nextTry();
    hasSeenAnswer = true;
    fill(feedback, note("The answer is marked on the board."));

    stage.element.scrollIntoView({ block: "nearest" });
    return stage.show(
      puzzle.game,
      puzzle.answers.map((line) => ({ line, kind: "right" })),
    );
  };
  const remove = () => {
    const putBack = deleteMistake(number);
    const undo = () => {
      putBack();
      go("practise", { set: set.name, number });
    };
    go("practise", { set: set.name, number });
    notify("The puzzle is deleted.", button("Undo", undo));
  };

  const jump = numberInput(number, set.count);
  jump.addEventListener(
    "change",
    () => jump.reportValidity() && go("practise", { set: set.name, number: jump.value }),
  );
  const next = () => go("practise", { set: set.name, number: nextUnsolved(set, number) });

  aside.prepend(
    card(
      `${set.name}: ${number} of ${set.count}`,
      mark,
      feedback,
      row(
        button("Next puzzle", next, { class: "primary" }),
        button("Try again", tryIt),
        button("Show answer", showAnswer),
        set === own && button("Delete", remove),
      ),
      field("Go to puzzle", jump),
    ),
  );
  offerForStudy("practise", puzzle.game);
  await tryIt();
}

/**
 * The first puzzle after `number` that is not solved, going round. If all are, simply the next.
 * @param {PuzzleSet} set
 * @param {number} number
 */
function nextUnsolved({ name, count }, number) {
  const solved = solvedIn(name);
  const inTurn = Array.from({ length: count }, (_, step) => ((number + step) % count) + 1);
  return inTurn.find((each) => !solved.has(each)) ?? inTurn[0] ?? 0;
}

/**
 * @param {PuzzleSet} set
 * @param {boolean} isOpen
 */
function setItem({ name, about, count }, isOpen) {
  const solved = solvedIn(name).size;
  const attributes = {
    type: "button",
    "aria-current": `${isOpen}`,
    onclick: () => go("practise", { set: name }),
  };

  return html(
    "li",
    {},
    html(
      "button",
      attributes,
      html("b", {}, name),
      html("span", {}, `${solved} of ${count}`),
      html("small", {}, about),
    ),
  );
}
