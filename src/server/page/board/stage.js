// The board with the score above it, and below it the buttons that take what is on offer.

import { ask } from "../api.js";
import { button, sideBadge } from "../controls.js";
import { fill, html } from "../dom.js";
import { restartable } from "../tasks.js";
import { counted } from "../words.js";
import { Board } from "./board.js";
import { candidateLabels, chainShape, markShape, takeButton } from "./overlays.js";

/** @import { RankedLine, GameAddress, Mark, Side, BoardView } from "../types.js" */

export class Stage {
  board = new Board((line) => this.choose([line]));
  status = html("div", { class: "status", role: "status" });
  players = { A: html("div", { class: "player" }), B: html("div", { class: "player" }) };
  offers = html("div", { class: "row" });
  steps = html("div", { class: "row" });
  element = html(
    "section",
    { class: "stage" },
    html("div", { class: "score" }, this.players.A, this.status, this.players.B),
    this.board.element,
    html("div", { class: "row under-board" }, this.steps, this.offers),
  );

  /** @type {Record<Side, string>} */
  names = { A: "", B: "" };
  #showsChains = false;

  /**
   * @param {AbortSignal} signal
   * @param {(lines: number[]) => unknown} [onLines] Gets what the user draws, while that is invited.
   */
  constructor(signal, onLines) {
    this.nextView = restartable(signal);
    this.onLines = onLines;
  }

  /**
   * Shows a game's last position, with no line invited. It aborts if another is asked for meanwhile.
   * @param {GameAddress} game
   * @param {Mark[]} [marks]
   */
  async show(game, marks = []) {
    const view = await ask("view", game, this.nextView());

    this.board.draw(view);
    this.uninvite();
    this.mark(marks);
    this.label([]);
    this.showChains(this.#showsChains);
    this.#showScore(view);
    return view;
  }

  /**
   * Lets the user draw a line.
   * @param {{ wholeChains: boolean }} options
   */
  invite({ wholeChains }) {
    const { view } = this.board;
    if (!view) return;

    const drawn = new Set(view.drawn);
    this.board.allow([...view.lines.keys()].filter((line) => !drawn.has(line)));
    if (wholeChains) this.#offerChains(view);
  }

  uninvite() {
    this.board.allow([]);
    this.#withdrawOffers();
  }

  /** @param {number[]} lines */
  choose(lines) {
    this.board.anticipate(lines);
    this.#withdrawOffers();
    this.onLines?.(lines);
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    const { view, layers } = this.board;
    if (view) fill(layers.marks, ...marks.map((mark) => markShape(view, mark)));
  }

  /** @param {RankedLine[]} candidates */
  label(candidates) {
    const { view, layers } = this.board;
    if (view) fill(layers.labels, ...candidateLabels(view, candidates));
  }

  /** @param {boolean} isShown */
  showChains(isShown) {
    this.#showsChains = isShown;
    const { view, layers } = this.board;
    if (view) fill(layers.chains, ...(isShown ? view.chains : []).map((chain) => chainShape(view, chain)));
  }

  /** @param {Record<"Home" | "ArrowLeft" | "ArrowRight" | "End", () => unknown>} actions Those of these keys. */
  offerSteps(actions) {
    fill(
      this.steps,
      button("«", actions.Home, { "aria-label": "To the start" }),
      button("‹", actions.ArrowLeft, { "aria-label": "Back" }),
      button("›", actions.ArrowRight, { "aria-label": "Forward" }),
      button("»", actions.End, { "aria-label": "To the end" }),
    );
  }

  /** @param {string | Node} text */
  say(text) {
    fill(this.status, text);
  }

  /**
   * For a screen reader alone.
   * @param {string} text
   */
  announce(text) {
    fill(this.board.announcer, text);
  }

  /** @param {BoardView} view */
  #showScore({ score: [a, b], mover }) {
    for (const [side, boxes] of /** @type {[Side, number][]} */ ([
      ["A", a],
      ["B", b],
    ])) {
      fill(
        this.players[side],
        sideBadge(side),
        html("b", {}, boxes),
        html("span", { class: "name" }, this.names[side]),
      );
      this.players[side].classList.toggle("to-move", side === mover);
    }

    const result = a === b ? "A draw" : `${a > b ? "A" : "B"} wins by ${Math.abs(a - b)}`;
    this.say(mover ? `${mover} to move` : result);
  }

  /** @param {BoardView} view */
  #offerChains(view) {
    const offers = view.chains.filter(({ kind }) => kind === "offered");
    fill(
      this.board.layers.buttons,
      ...offers.map((offer) => takeButton(view, offer, () => this.choose(offer.lines))),
    );

    const { take_all: all, double_deal: doubleDeal } = view;
    fill(
      this.offers,
      all && button(`Take ${counted(all.boxes, "box")}`, () => this.choose(all.lines)),
      doubleDeal &&
        button("Double-deal", () => this.choose(doubleDeal), {
          title: "Take all but the last boxes, and pass the move",
        }),
    );
  }

  #withdrawOffers() {
    if (this.offers.contains(document.activeElement)) this.board.picture.focus({ preventScroll: true });
    fill(this.offers);
    fill(this.board.layers.buttons);
  }
}
