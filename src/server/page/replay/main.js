// Shows a review that was saved as a file.

import { Stage } from "../board/stage.js";
import { note, panel } from "../controls.js";
import { html } from "../dom.js";
import { gameReview } from "../parts/game_review.js";
import { replay } from "./api.js";

function showReplay() {
  const { title, players, game, start, review } = replay;
  const { signal } = new AbortController();
  const stage = new Stage(signal);

  const hasNames = `${players}` !== "A,B";
  if (hasNames) [stage.names.A, stage.names.B] = players;
  document.title =
    [hasNames && players.join(" against "), title].filter(Boolean).join(", ") || document.title;

  const { overview, move, mistakes } = gameReview(review, { game, view: start, stage, signal });
  const credit = note("Reviewed by dotzero. The arrow keys go through the moves.");
  document
    .querySelector("main")
    ?.append(stage.element, panel(html("h2", {}, document.title), overview, move, mistakes, credit));
}

showReplay();
