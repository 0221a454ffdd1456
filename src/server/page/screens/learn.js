// The rules, and short lessons. Each is a few positions to play.

import { go, keep, numberIn } from "../address.js";
import { Stage } from "../board/stage.js";
import { button, card, note, panel, row } from "../controls.js";
import { fill, html } from "../dom.js";
import { attempt } from "../parts/attempt.js";
import { chainLegend } from "../parts/statements.js";
import { markSolved, solvedIn } from "../storage.js";
import { restartable } from "../tasks.js";

/** @import { Context, Lesson } from "../types.js" */

/** @param {Lesson} lesson */
const setOf = ({ title }) => `Lesson: ${title}`;

/** @param {Context} context */
export async function learn({ root, params, setup: { lessons }, signal }) {
  const index = (numberIn(params, "lesson") || 1) - 1;
  const step = numberIn(params, "step") || 1;
  const lesson = lessons[index];
  const exercise = lesson?.exercises[step - 1];
  if (!lesson || !exercise) return go("learn", {});

  const stage = new Stage(signal);
  const nextTry = restartable(signal);
  const feedback = html("div", { class: "detail", "aria-live": "polite" });
  const list = html("ul", { class: "sets" });
  const showList = () =>
    fill(list, ...lessons.map((each, place) => lessonItem(each, place + 1, each === lesson)));

  const game = { start: exercise.board, moves: exercise.moves };
  const puzzle = { name: null, game, outcome: null, answers: exercise.answers, every_box: true };

  const tryIt = async () => {
    if (!(await attempt(stage, puzzle, { feedback, signal: nextTry(), asks: exercise.task }))) return;

    feedback.append(html("p", {}, exercise.why));
    feedback.scrollIntoView({ block: "nearest" });
    nextButton.classList.add("primary");
    markSolved(setOf(lesson), step);
    showList();
  };
  const showAnswer = () => {
    nextTry();
    fill(feedback, html("p", {}, exercise.why));
    stage.element.scrollIntoView({ block: "nearest" });
    return stage.show(
      game,
      exercise.answers.map((line) => ({ line, kind: "right" })),
    );
  };
  const next = () => {
    if (step < lesson.exercises.length) go("learn", { lesson: index + 1, step: step + 1 });
    else if (lessons[index + 1]) go("learn", { lesson: index + 2 });
    else go("play", { start: "3x3", level: 1 });
  };

  const nextButton = button("Next", next);

  keep("learn", { lesson: index + 1, step });
  showList();
  stage.showChains(index > 0);
  root.append(
    stage.element,
    panel(
      card(
        lesson.title,
        ...lesson.text.map((paragraph) => html("p", {}, paragraph)),
        index > 0 && chainLegend(),
      ),
      card(
        `Your turn: ${step} of ${lesson.exercises.length}`,
        feedback,
        row(nextButton, button("Try again", tryIt), button("Show answer", showAnswer)),
      ),
      card("Lessons", list, note("Practise has hundreds of harder positions.")),
    ),
  );
  await tryIt();
}

/**
 * @param {Lesson} lesson
 * @param {number} number
 * @param {boolean} isOpen
 */
function lessonItem(lesson, number, isOpen) {
  const attributes = {
    type: "button",
    "aria-current": `${isOpen}`,
    onclick: () => go("learn", { lesson: number }),
  };
  const progress = `${solvedIn(setOf(lesson)).size} of ${lesson.exercises.length}`;
  return html("li", {}, html("button", attributes, html("b", {}, lesson.title), html("span", {}, progress)));
}
