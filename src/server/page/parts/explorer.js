// The opening explorer: for each line, the book, the kept analysis, and the games that are loaded.

import { ask } from "../api.js";
import { nameOf } from "../board/geometry.js";
import { button, note, table } from "../controls.js";
import { fill, html } from "../dom.js";
import { loadedGames } from "../storage.js";
import { percent, signed } from "../words.js";

/** @import { BoardView, ExploredLine, GameAddress } from "../types.js" */

export class Explorer {
  element = html("div", { class: "detail explorer" });
  games = loadedGames();

  /** @param {(line: number) => unknown} onLine */
  constructor(onLine) {
    this.onLine = onLine;
  }

  /** Its lines must not be clicked in another position. */
  outdate() {
    this.element.inert = true;
    this.element.classList.add("stale");
  }

  /**
   * @param {GameAddress} game
   * @param {BoardView} view
   * @param {AbortSignal} signal
   */
  async show(game, view, signal) {
    /** @type {[GameAddress, import("../types.js").GameHeading][]} */
    const games = this.games.map(({ start, moves, heading }) => [{ start, moves }, heading]);
    const explored = await ask("explore", { game, games }, signal);

    const rows = explored.map((row) => this.#cells(row, view));
    const legend = `Lines of which something is known; ×4 stands for four mirrors. For ${view.mover}: the book's value from −1 to 1, the chance by kept analysis, and wins (+), draws (=) and losses (−) in Games.`;
    fill(
      this.element,
      rows.length > 0 && table(["line", "book", "kept", "games", "results"], rows),
      note(rows.length > 0 ? legend : "The book, earlier analysis and your games have nothing here."),
    );
    this.element.inert = false;
    this.element.classList.remove("stale");
  }

  /**
   * @param {ExploredLine} row
   * @param {BoardView} view
   */
  #cells({ lines, book, kept, results }, view) {
    const [line = 0, ...mirrors] = lines;
    const title = mirrors.length > 0 && `The same as ${mirrors.map((each) => nameOf(view, each)).join(", ")}`;
    const name = button(nameOf(view, line), () => this.onLine(line), { class: "link", title });

    return [
      html("span", {}, name, mirrors.length > 0 && html("small", {}, ` ×${lines.length}`)),
      book !== null && signed(book, 2),
      kept && (kept.proven ?? percent(kept.chance)),
      results.games > 0 && results.games,
      results.games > 0 && `+${results.wins} =${results.draws} −${results.losses}`,
    ];
  }
}
