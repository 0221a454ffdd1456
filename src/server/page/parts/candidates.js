// The engine's view of a position: the mover's chance, and its best lines.

import { nameOf } from "../board/geometry.js";
import { chanceOf, marginOf } from "../board/overlays.js";
import { busy, button, note } from "../controls.js";
import { fill, html } from "../dom.js";
import { counted, percent, signed } from "../words.js";

/** @import { RankedLine, Side, Snapshot, BoardView } from "../types.js" */

const ROWS = 5;

export class Candidates {
  headline = html("p", { class: "headline" });
  bar = html("div");
  effort = note();
  /** @type {RankedLine[]} */
  shown = [];

  /** @param {(line: number) => unknown} onLine */
  constructor(onLine) {
    // The rows stay and only their text changes, or a click would be lost in an update.
    this.rows = Array.from({ length: ROWS }, (_, rank) => {
      const name = button("", () => this.shown[rank] && onLine(this.shown[rank].line), { class: "link" });
      const cells = [html("td"), html("td"), html("td")];
      return { name, cells, element: html("tr", {}, html("td", {}, name), ...cells) };
    });

    const headings = ["line", "chance", "margin", "visits"].map((heading) => html("th", {}, heading));
    const table = html(
      "table",
      { class: "candidates" },
      html("tr", {}, ...headings),
      ...this.rows.map((row) => row.element),
    );
    this.element = html(
      "div",
      {},
      this.headline,
      html("div", { class: "bar" }, this.bar),
      table,
      this.effort,
    );
  }

  /** @param {string | Node} text */
  clear(text) {
    this.shown = [];
    fill(this.headline, text);
    fill(this.effort);
    for (const { element } of this.rows) element.classList.add("empty");
  }

  /**
   * @param {BoardView} view
   * @param {Snapshot} snapshot
   * @param {boolean} isFinal
   */
  update(view, { sims, lines }, isFinal) {
    const [best] = lines;
    if (!best || !view.mover || best.chance === null) return;

    this.shown = lines;
    fill(this.headline, headline(best, view.mover));
    this.bar.style.width = `${100 * (view.mover === "A" ? best.chance : 1 - best.chance)}%`;

    const isSolved = lines.every(({ exact }) => exact);
    if (isSolved) fill(this.effort, "Solved exactly.");
    else fill(this.effort, counted(sims, "simulation"), ...(isFinal ? ["."] : [", ", busy("searching…")]));

    for (const [rank, { element, name, cells }] of this.rows.entries()) {
      const candidate = lines[rank];
      element.classList.toggle("empty", !candidate);
      if (!candidate) continue;

      const texts = [chanceOf(candidate), marginOf(candidate), candidate.visits.toLocaleString("en")];
      if (name.textContent !== nameOf(view, candidate.line)) fill(name, nameOf(view, candidate.line));
      for (const [column, cell] of cells.entries()) fill(cell, texts[column]);
    }
  }
}

/**
 * @param {RankedLine} best
 * @param {Side} mover
 */
function headline({ proven, exact, chance, final_lead }, mover) {
  const lead = final_lead ?? 0;
  if (proven === "draw") return "A proven draw";
  if (!proven) return `${mover} has about ${percent(chance ?? 0)}, ${signed(lead, 1)} boxes`;

  const winner = (proven === "win") === (mover === "A") ? "A" : "B";
  return `${winner} wins by ${exact ? "" : "at least "}${Math.abs(lead)}, proven`;
}
