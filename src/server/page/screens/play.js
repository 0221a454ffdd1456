// A game against a level, or against a generation of a run.

import { gameIn, go, keep, numberIn, offerForStudy, setLink } from "../address.js";
import { ask, askOnce } from "../api.js";
import { nameOf } from "../board/geometry.js";
import { Stage } from "../board/stage.js";
import { busy, button, card, checkbox, field, form, note, panel, row, select } from "../controls.js";
import { fill, html } from "../dom.js";
import { after, first } from "../games.js";
import { boardChoice } from "../parts/board_choice.js";
import { kept, store } from "../storage.js";
import { pause, restartable } from "../tasks.js";

/** @import { Context, GameAddress, Opponent, Setup, Side, BoardView } from "../types.js" */

const FIRST_LEVEL = 2;
/** So that a person can follow the engine's lines. A long chain is taken faster. */
const A_LINE = 260;
const LONGEST_TURN = 1500;

/** @param {Context} context */
export function play({ root, params, setup, signal }) {
  /** @type {Side} */
  const side = params.get("side") === "B" ? "B" : "A";
  let game = gameIn(params);
  let opponent = opponentIn(params, setup);
  /** For the next game. A finished one stays that of its own opponent. */
  let chosen = opponent;
  /** The moves that the game began with, which are nobody's to undo. */
  const from = Math.min(numberIn(params, "from") ?? game.moves.length, game.moves.length);

  const nextStep = restartable(signal);
  const stage = new Stage(signal, (lines) => goOn(after(game, lines)));
  const undoButton = button("Undo", undo);
  const hintButton = button("Hint", hint);
  const ending = html("div");

  /** @param {GameAddress} next */
  function record(next) {
    game = next;
    keep("play", { ...game, from, side, ...opponent });
    offerForStudy("play", game);
    setLink("review", { ...game, side });
  }

  /** @param {GameAddress} next */
  async function goOn(next) {
    const step = nextStep();
    const name = nameOfOpponent(opponent, setup);
    record(next);

    stage.names = side === "A" ? { A: "You", B: name } : { A: name, B: "You" };
    stage.uninvite();
    hintButton.ariaDisabled = "true";

    let view = await stage.show(game);
    undoButton.ariaDisabled = `${lastOwnLine(view) < from}`;
    fill(ending);

    if (view.mover && view.mover !== side) {
      stage.say(busy("Thinking…"));
      const lines = await ask("turn", { game, opponent }, step);

      // All at once, so that leaving while they are shown loses none.
      record(after(next, lines));
      for (const count of lines.keys()) {
        await pause(Math.min(A_LINE, LONGEST_TURN / lines.length), step);
        view = await stage.show(after(next, lines.slice(0, count + 1)));
      }

      const [own, other] = side === "A" ? view.score : view.score.toReversed();
      stage.announce(
        `${name} drew ${lines.map((line) => nameOf(view, line)).join(", ")}. You have ${own} to ${other}.`,
      );
    }

    if (!view.mover) return finish(view);
    stage.say("Your move");
    stage.invite({ wholeChains: true });
    hintButton.ariaDisabled = "false";
  }

  /** @param {BoardView} view */
  function finish({ score: [a, b] }) {
    const [own, other] = side === "A" ? [a, b] : [b, a];
    const result = own === other ? "A draw" : own > other ? "You win" : "You lose";

    stage.say(result);
    fill(
      ending,
      card(
        `${result}, ${own} to ${other}`,
        button("Review the game", () => go("review", { ...game, side }), { class: "primary" }),
      ),
    );
  }

  /** @param {BoardView} view */
  function lastOwnLine({ history }) {
    return history.findLastIndex(([, by]) => by === side);
  }

  /** Back to where the user's last turn began. */
  function undo() {
    const { view } = stage.board;
    if (!view || lastOwnLine(view) < from) return;

    const turnBegan = view.history.slice(0, lastOwnLine(view)).findLastIndex(([, by]) => by !== side) + 1;
    opponent = chosen;
    goOn(first(game, Math.max(from, turnBegan)));
  }

  async function hint() {
    const { view } = stage.board;
    if (!view || hintButton.ariaDisabled === "true") return;

    stage.say(busy("Looking…"));
    const line = await ask("hint", game, nextStep());
    stage.mark([{ line, kind: "hint" }]);
    stage.say(`Try ${nameOf(view, line)}`);
  }

  const opponentCard = chooseOpponent(opponent, setup, (level) => {
    chosen = { level };
    store({ level });

    // The board may still be showing the last turn.
    const { view } = stage.board;
    if (view && view.drawn.length - view.history.length + game.moves.length === view.lines.length) return;

    opponent = chosen;
    goOn(game);
  });
  const tools = card(
    "This game",
    row(
      undoButton,
      hintButton,
      checkbox("Show chains", kept().shows_chains ?? false, (isOn) => {
        store({ shows_chains: isOn });
        stage.showChains(isOn);
      }),
    ),
  );
  const newGame = chooseGame(game, side, async (start, side) => {
    // A board that cannot be played must not cost the game under way.
    await askOnce("view", { start, moves: [] }, signal);
    go("play", { start, side, ...chosen });
  });

  const wayIn = note("New to the game? ", html("a", { href: "#/learn" }, "See the rules and lessons."));

  stage.showChains(kept().shows_chains ?? false);
  root.append(stage.element, panel(ending, tools, opponentCard, newGame, wayIn));
  goOn(game);
}

/**
 * @param {URLSearchParams} params
 * @param {Setup} setup
 * @returns {Opponent}
 */
function opponentIn(params, { levels, runs }) {
  const run = numberIn(params, "run");
  const generation = numberIn(params, "generation");
  if (run !== undefined && runs[run] && generation !== undefined) return { run, generation };

  const level = numberIn(params, "level") ?? kept().level ?? FIRST_LEVEL;
  return { level: levels[level - 1] ? level : FIRST_LEVEL };
}

/**
 * @param {Opponent} opponent
 * @param {Setup} setup
 */
function nameOfOpponent(opponent, { levels }) {
  return "level" in opponent ? (levels[opponent.level - 1]?.name ?? "") : `Generation ${opponent.generation}`;
}

/**
 * @param {Opponent} opponent
 * @param {Setup} setup
 * @param {(level: number) => unknown} onLevel
 */
function chooseOpponent(opponent, setup, onLevel) {
  /** @type {[number, string][]} */
  const options = setup.levels.map(({ name, rating }, index) => [
    index + 1,
    `${index + 1}. ${name} (${rating})`,
  ]);
  const about = note();

  if ("level" in opponent) {
    fill(about, setup.levels[opponent.level - 1]?.about);
  } else {
    options.unshift([0, nameOfOpponent(opponent, setup)]);
    fill(about, `The network of ${setup.runs[opponent.run]}, with no search.`);
  }

  const levels = select(options, "level" in opponent ? opponent.level : 0, (level) => {
    levels.querySelector("[value='0']")?.remove();
    fill(about, setup.levels[Number(level) - 1]?.about);
    onLevel(Number(level));
  });
  return card("Opponent", field("Level, and Elo above the first", levels), about);
}

/**
 * @param {GameAddress} game
 * @param {Side} side
 * @param {(start: string, side: string) => unknown} onGame
 */
function chooseGame({ start }, side, onGame) {
  const board = boardChoice(start);
  const order = select(
    [
      ["A", "First, as A"],
      ["B", "Second, as B"],
    ],
    side,
  );
  const begin = html("button", { class: "primary" }, "New game");

  return card(
    "Another game",
    form(() => onGame(board.chosen(), order.value), board.element, row(field("You move", order), begin)),
  );
}
