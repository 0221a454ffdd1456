// Sets up a position, line by line.

import { gameIn, go, keep } from "../address.js";
import { ask } from "../api.js";
import { centreOf } from "../board/geometry.js";
import { Stage } from "../board/stage.js";
import { button, card, field, form, note, panel, row, select } from "../controls.js";
import { fill, html, svg } from "../dom.js";
import { boardChoice } from "../parts/board_choice.js";
import { restartable } from "../tasks.js";

/** @import { Context, GameAddress, Routes, BoardView } from "../types.js" */

/** @param {Context} context */
export async function edit({ root, params, signal }) {
  let game = gameIn(params);
  /** @type {Routes["edit"][0]} It changes at each click, before the server has answered the last. */
  let sketch;

  const nextSketch = restartable(signal);
  const stage = new Stage(signal);
  const mover = select(
    [
      ["A", "A"],
      ["B", "B"],
    ],
    "A",
    (side) => revise({ mover: side === "B" ? "B" : "A" }),
  );
  const board = boardChoice(game.start);

  stage.board.onLine = (line) => {
    const others = sketch.drawn.filter((drawn) => drawn !== line);
    return revise({ drawn: others.length < sketch.drawn.length ? others : [...others, line] });
  };

  /** @param {Partial<typeof sketch>} changes */
  async function revise(changes) {
    sketch = { ...sketch, ...changes };
    await show(await ask("edit", sketch, nextSketch()));
  }

  /** @param {GameAddress} next */
  async function show(next) {
    const view = await stage.show(next);
    game = next;
    keep("edit", game);

    stage.board.allow([...view.lines.keys()]);
    fill(stage.board.layers.buttons, ...view.owners.map((_, box) => ownerSwitch(view, box)));
    return view;
  }

  /** @param {GameAddress} next */
  async function beginWith(next) {
    const { width, height, drawn, owners, mover: side } = await show(next);
    sketch = { board: `${width}x${height}`, drawn, owners, mover: side ?? "A" };
    mover.value = sketch.mover;
    board.resize(width, height);
  }

  /**
   * @param {BoardView} view
   * @param {number} box
   */
  function ownerSwitch(view, box) {
    const [cx, cy] = centreOf(view, box);
    const owners = view.owners.with(box, view.owners[box] === "A" ? "B" : "A");
    const onclick = () => revise({ owners });
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      event.stopPropagation();
      if (event.key === "Enter") onclick();
    };
    const attributes = {
      class: "owner-switch",
      tabindex: 0,
      role: "button",
      "aria-label": `Change the owner of box ${box + 1}`,
    };
    return view.owners[box] && svg("circle", { ...attributes, cx, cy, r: 30, onclick, onkeydown });
  }

  root.append(
    stage.element,
    panel(
      card(
        "Edit the position",
        note("Click a line to draw it or rub it out, and a closed box to change its owner."),
        row(
          field("To move", mover),
          button("Analyse it", () => go("analyse", game), { class: "primary" }),
        ),
      ),
      card(
        "Start afresh",
        form(
          () => beginWith({ start: board.chosen(), moves: [] }),
          board.element,
          html("button", {}, "Clear the board"),
        ),
      ),
    ),
  );
  await beginWith(game);
}
