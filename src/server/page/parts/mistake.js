// Says why a line is wrong, and plays out its refutation on the board.

import { button, note, row } from "../controls.js";
import { fill, html } from "../dom.js";
import { after } from "../games.js";
import { pause, restartable } from "../tasks.js";
import { statementList } from "./statements.js";

/** @import { Stage } from "../board/stage.js" */
/** @import { GameAddress, MoveRow } from "../types.js" */

const BETWEEN_TURNS = 900;
const BETWEEN_CAPTURES = 220;

/**
 * @param {Stage} stage
 * @param {GameAddress} game Up to the mistake, and without it.
 * @param {MoveRow} mistake
 * @param {AbortSignal} signal
 */
export function explainMistake(stage, game, { line, explanation }, signal) {
  const { statements = [], refutation = [], refutation_proven: isProven } = explanation ?? {};
  const nextPlayback = restartable(signal);
  const place = html("span", { class: "note place" });
  let shown = 0;

  /** @param {number} count Of the refutation's lines. */
  function show(count) {
    shown = Math.min(Math.max(count, 0), refutation.length);
    fill(place, `${shown} of ${refutation.length}`);
    return stage.show(after(game, [line, ...refutation.slice(0, shown)]), [{ line, kind: "wrong" }]);
  }

  /** @param {number} lines */
  function step(lines) {
    nextPlayback();
    return show(shown + lines);
  }

  async function playOut() {
    const playback = nextPlayback();
    let view = await show(0);

    while (shown < refutation.length) {
      await pause(view.mover === view.history.at(-1)?.[1] ? BETWEEN_CAPTURES : BETWEEN_TURNS, playback);
      view = await show(shown + 1);
    }
  }

  const controls = row(
    button("Play the refutation", playOut),
    button("‹", () => step(-1), { "aria-label": "Back in the refutation" }),
    button("›", () => step(1), { "aria-label": "On in the refutation" }),
    place,
  );
  const element = html(
    "div",
    { class: "mistake" },
    statementList(statements),
    refutation.length > 0 && controls,
    refutation.length > 0 &&
      note(
        isProven ? "The refutation is perfect play by both." : "The refutation is what the search expects.",
      ),
  );
  return { element, playOut };
}
