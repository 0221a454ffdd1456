// A game's turning points, with an explanation and another try at each mistake.

import { gameIn, go, keep, numberIn, offerForStudy, setLink } from "../address.js";
import { ask, follow } from "../api.js";
import { Stage } from "../board/stage.js";
import { busy, button, card, download, note, panel, row } from "../controls.js";
import { fill, html } from "../dom.js";
import { first, keyOf } from "../games.js";
import { untilAnswered } from "../notice.js";
import { attempt, puzzleOf } from "../parts/attempt.js";
import { gameReview } from "../parts/game_review.js";
import { askForFile } from "../parts/open.js";
import { addMistakes, inThisTab } from "../storage.js";
import { load } from "../transport.js";
import { practiseMistakes } from "./practise.js";

/** @import { Context, ProgressRow, GameAddress, GameReview, Replay, Side, BoardView } from "../types.js" */

/** @type {Map<string, GameReview>} So that a look at another screen costs no second review. */
const reviewed = new Map();

/** @param {Context} context */
export async function review(context) {
  const { root, params, setup, signal } = context;
  const game = gameIn(params);
  const stage = new Stage(signal);
  const aside = panel();

  const named = namesOf(game);
  if (named && `${named.heading.players}` !== "A,B") [stage.names.A, stage.names.B] = named.heading.players;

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
  const key = view.notation + keyOf(game);
  const result = reviewed.get(key) ?? (await work(game, aside, signal));
  reviewed.set(key, result);
  present(context, { game, view, stage, aside }, result);
}

/**
 * If it is the game that was last taken from a file.
 * @param {GameAddress} game
 */
function namesOf(game) {
  const { opened } = inThisTab();
  return opened && keyOf(opened) === keyOf(game) ? opened : undefined;
}

/**
 * @param {GameAddress} game
 * @param {HTMLElement} aside
 * @param {AbortSignal} signal
 */
function work(game, aside, signal) {
  const bar = html("progress", { "aria-label": "Progress" });
  const doing = note(busy("Beginning…"));
  fill(aside, card("Reviewing", bar, doing));

  const onReport = (/** @type {ProgressRow} */ { phase, steps }) => {
    if (!phase) {
      bar.value += steps;
      return;
    }
    Object.assign(bar, { max: steps || 1, value: 0 });
    fill(
      doing,
      busy(phase === "reviewing" ? "Working back from the last move…" : "Explaining the mistakes…"),
    );
  };
  return follow("review", game, onReport, signal);
}

/**
 * @param {Context} context
 * @param {{ game: GameAddress, view: BoardView, stage: Stage, aside: HTMLElement }} screen
 * @param {GameReview} review
 */
function present({ params, signal }, { game, view, stage, aside }, review) {
  const side = params.get("side") ?? undefined;
  let at = 0;

  const cards = gameReview(review, {
    game,
    view,
    stage,
    signal,
    at: numberIn(params, "at"),
    onPlace: (count) => {
      at = count;
      keep("review", { ...game, side, at });
      setLink("tree", first(game, at));
    },
    onTry: (mistake, feedback, signal) => attempt(stage, puzzleOf(game, mistake), { feedback, signal }),
  });

  /** @param {string | undefined} mover */
  function puzzlesOf(mover) {
    const proven = review.moves.filter((move) => move.explanation && move.outcome_proven);
    return proven.filter((move) => move.mover === mover).map((move) => puzzleOf(game, move));
  }

  /** @param {Side} mover */
  function practiseButton(mover) {
    const isWanted = (side ?? mover) === mover && puzzlesOf(mover).length > 0;
    const label = `Practise ${side ? "your" : `${stage.names[mover] || mover}'s`} mistakes`;
    return isWanted && button(label, () => practiseMistakes(puzzlesOf(mover)));
  }

  const saving = note();
  async function save() {
    const named = namesOf(game);
    const players = named?.heading.players ?? ["A", "B"];

    fill(saving, busy("Saving…"));
    const replay = await ask("replay", { game, title: named?.name ?? null, players }, signal);
    const name = `${players}` === "A,B" ? "review" : players.join(" - ");
    download(`${name}.html`, await asPage(replay, signal), "text/html");
    fill(saving);
  }

  cards.overview.append(
    row(
      button("Analyse from here", () => go("analyse", { ...game, at })),
      button("Save as a page", save, { title: "One file, which anyone can open without dotzero" }),
      saving,
    ),
  );
  cards.mistakes.append(row(practiseButton("A"), practiseButton("B")));
  fill(aside, cards.overview, cards.move, cards.mistakes);
  addMistakes(puzzlesOf(side));
}

/**
 * As replay_file.rs makes it.
 * @param {Replay} replay
 * @param {AbortSignal} signal
 */
async function asPage(replay, signal) {
  const template = await untilAnswered(() => load("replay.txt"), signal);
  // So that no name can end the element.
  const data = JSON.stringify(replay).replaceAll("<", "\\u003c");
  return (await template.text()).replace('id="replay">', (start) => start + data);
}
