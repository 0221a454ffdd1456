// A position with its variations, which the engine searches and explains as the user moves through them.

import { gameIn, go, keep, numberIn, offerForStudy, setLink } from "../address.js";
import { ask, follow } from "../api.js";
import { nameOf } from "../board/geometry.js";
import { Stage } from "../board/stage.js";
import { busy, button, card, checkbox, note, onKeys, panel, row } from "../controls.js";
import { fill, html } from "../dom.js";
import { first } from "../games.js";
import { notify } from "../notice.js";
import { Candidates } from "../parts/candidates.js";
import { Explorer } from "../parts/explorer.js";
import { explainMistake } from "../parts/mistake.js";
import { showMoves } from "../parts/move_list.js";
import { chainLegend, statementList } from "../parts/statements.js";
import { pause, restartable } from "../tasks.js";
import { endOf, linesTo, pathTo, Variations } from "../variations.js";

/** @import { Context, GameAddress, Snapshot, BoardView } from "../types.js" */
/** @import { Move } from "../variations.js" */

/** While an arrow key is held, no position is worth a search. */
const BEFORE_SEARCHING = 60;

/** @param {Context} context */
export function analyse({ root, params, signal }) {
  const { start } = gameIn(params);
  let variations = new Variations(params.get("moves") ?? "", numberIn(params, "at"));
  const gameTo = (/** @type {Move} */ move) => ({ start, moves: linesTo(move) });
  let mover = "A";
  let isEngineOn = params.get("engine") !== "off";

  const nextPosition = restartable(signal);
  const stage = new Stage(signal, play);
  const candidates = new Candidates((line) => stage.choose([line]));
  const explorer = new Explorer((line) => {
    stage.element.scrollIntoView({ block: "nearest" });
    stage.choose([line]);
  });
  const moveList = html("div", { class: "moves" });
  const explanation = html("div", { class: "explanation" });
  const lastMove = html("div");
  const mistakeButton = button("A mistake?", judgeLastMove, { title: "Check the last line" });
  const undoButton = button("Undo", undo, { title: "Take back the last Delete or Promote", hidden: true });
  /** @type {ReturnType<Variations["serialise"]>[]} */
  const beforeEdits = [];

  /** @param {() => unknown} action */
  async function change(action) {
    action();
    const position = nextPosition();
    const game = gameTo(variations.current);

    keep("analyse", { start, ...variations.serialise(), engine: isEngineOn ? undefined : "off" });
    offerForStudy("analyse", gameTo(endOf(variations.current)));
    setLink("tree", game);
    stage.uninvite();
    candidates.clear(busy("Searching…"));
    explorer.outdate();
    explanation.classList.add("stale");
    fill(lastMove);
    undoButton.hidden = beforeEdits.length === 0;
    mistakeButton.hidden = game.moves.length === 0;

    const view = await stage.show(game);
    mover = view.mover ?? "A";
    stage.invite({ wholeChains: true });
    listMoves(variations.current, view);

    await pause(BEFORE_SEARCHING, position);
    await Promise.all([
      search(game, view, position),
      explain(game, position),
      explorer.show(game, view, position),
    ]);
  }

  /** @param {number[]} lines */
  function play(lines) {
    // An undo would take these away too.
    beforeEdits.length = 0;
    return change(() => variations.play(lines));
  }

  /** @param {() => unknown} action One that changes moves that are there already. */
  function edit(action) {
    beforeEdits.push(variations.serialise());
    return change(action);
  }

  function undo() {
    const { moves = "", at } = beforeEdits.pop() ?? {};
    return change(() => {
      variations = new Variations(moves, at);
    });
  }

  /**
   * @param {Move} last
   * @param {BoardView} view After that move.
   */
  function listMoves(last, view) {
    for (const [index, move] of pathTo(last).entries()) move.side = view.history[index]?.[1];
    showMoves(moveList, variations, view, jumpTo);
  }

  /** @param {Move} move */
  function jumpTo(move) {
    return change(() => {
      variations.current = move;
    });
  }

  /**
   * @param {GameAddress} game
   * @param {BoardView} view
   * @param {AbortSignal} position
   */
  async function search(game, view, position) {
    if (!view.mover || !isEngineOn)
      return candidates.clear(view.mover ? "The engine is off" : "The game is over");

    const show = (/** @type {Snapshot} */ snapshot, isFinal = false) => {
      candidates.update(view, snapshot, isFinal);
      stage.label(snapshot.lines);
    };
    show(await follow("analyse", game, show, position), true);
  }

  /**
   * @param {GameAddress} game
   * @param {AbortSignal} position
   */
  async function explain(game, position) {
    const { statements } = await ask("explain", game, position);
    fill(explanation, statementList(statements));
    explanation.classList.remove("stale");
  }

  async function judgeLastMove() {
    const game = gameTo(variations.current);
    const view = await stage.show(game);
    const position = nextPosition();
    const before = first(game, -1);
    const line = game.moves.at(-1) ?? 0;
    const back = button("Back to the analysis", () => jumpTo(variations.current));

    fill(lastMove, card("The last line", note(busy("Checking…"))));
    const verdict = await ask("verdict", { game: before, line, every_box: true }, position);
    const praise = verdict.outcome_proven ? "is as good as any line." : "looks fine to the search.";

    candidates.clear("Paused");
    explorer.outdate();
    stage.label([]);
    stage.uninvite();
    const answer = verdict.right
      ? html("p", {}, `${nameOf(view, line)} ${praise}`)
      : explainMistake(stage, before, verdict, position).element;
    fill(lastMove, card(verdict.right ? "No mistake" : "A mistake", answer, back));
  }

  const keys = {
    Home: () => jumpTo(variations.root),
    ArrowLeft: () => change(() => variations.back()),
    ArrowRight: () => change(() => variations.forward()),
    End: () => jumpTo(endOf(variations.current)),
    ArrowUp: () => change(() => variations.sideways(-1)),
    ArrowDown: () => change(() => variations.sideways(1)),
  };
  onKeys(keys, signal);
  stage.offerSteps(keys);

  const engineSwitch = checkbox("On", isEngineOn, (isOn) =>
    change(() => {
      isEngineOn = isOn;
    }),
  );
  const edits = row(
    mistakeButton,
    button("Promote", () => edit(() => variations.promote()), {
      title: "Make this variation the main line",
    }),
    button("Delete", () => edit(() => variations.remove()), { title: "Delete this move and what follows" }),
    undoButton,
  );
  const elsewhere = row(
    button("Edit position", () => go("edit", gameTo(variations.current))),
    button("Play from here", () => go("play", { ...gameTo(variations.current), side: mover })),
    button("Copy link", copyLink),
  );

  stage.showChains(true);
  root.append(
    stage.element,
    panel(
      lastMove,
      card("Engine", engineSwitch, candidates.element),
      card("Openings", explorer.element),
      card("Moves", moveList, edits),
      card(
        "Why",
        checkbox("Chains", true, (isOn) => stage.showChains(isOn)),
        chainLegend(),
        explanation,
      ),
      elsewhere,
    ),
  );

  jumpTo(variations.current);
  const end = endOf(variations.root);
  ask("view", gameTo(end), signal).then((view) => listMoves(end, view));
}

async function copyLink() {
  // Browsers give the clipboard only to a page of this machine, or to one over HTTPS.
  const isCopied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  notify(isCopied ? "The link is copied." : "The link is in the address bar.");
}
