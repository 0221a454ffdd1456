// The board: it draws what the server says, and reports the line that is chosen, by pointer or by keyboard.

import { fill, html, svg } from "../dom.js";
import { centreOf, dotsOf, endsOf, labelScale, middleOf, nameOf, pathOf, UNIT } from "./geometry.js";

/** @import { Child } from "../dom.js" */
/** @import { BoardView } from "../types.js" */

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  /** From the bottom up. */
  layers = {
    boxes: svg("g"),
    grid: svg("g"),
    chains: svg("g"),
    lines: svg("g"),
    marks: svg("g"),
    targets: svg("g"),
    dots: svg("g"),
    labels: svg("g"),
    buttons: svg("g"),
    cursor: svg("g"),
  };
  picture = svg(
    "svg",
    {
      tabindex: 0,
      role: "application",
      "aria-label": "The board. Arrow keys choose a line, and Enter draws it.",
    },
    ...Object.values(this.layers),
  );
  announcer = html("div", { class: "unseen", "aria-live": "polite" });
  element = html("div", { class: "board" }, this.picture, this.announcer);

  /** @type {BoardView | undefined} */
  view;
  cursor = 0;
  /** @type {Set<number>} Those that can be chosen now. */
  open = new Set();

  /** @param {(line: number) => unknown} onLine */
  constructor(onLine) {
    this.onLine = onLine;
    // A click must leave the arrow keys to the moves.
    this.picture.addEventListener("mousedown", (event) => event.preventDefault());
    this.picture.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {BoardView} view */
  draw(view) {
    const isResized = view.width !== this.view?.width || view.height !== this.view?.height;
    this.view = view;
    if (isResized) this.#layOut(view);

    const side = view.history.at(-1)?.[1];
    const lastTurn = view.history.slice(view.history.findLastIndex(([, by]) => by !== side) + 1);

    fill(this.layers.boxes, ...view.owners.map((_, box) => ownedBox(view, box)));
    fill(
      this.layers.lines,
      svg("path", { class: "drawn", d: pathOf(view, view.drawn) }),
      svg("path", {
        class: `drawn last side-${side}`,
        d: pathOf(
          view,
          lastTurn.map(([line]) => line),
        ),
      }),
    );
    this.element.dataset.drawn = view.drawn.join(",");
  }

  /** @param {number[]} lines Those that can be chosen from now on. */
  allow(lines) {
    this.open = new Set(lines);
    for (const [line, target] of [...this.layers.targets.children].entries()) {
      target.classList.toggle("open", this.open.has(line));
    }
  }

  /**
   * Shows lines at once, while the server is still being asked.
   * @param {number[]} lines
   */
  anticipate(lines) {
    if (!this.view) return;
    this.layers.lines.append(
      svg("path", { class: `drawn side-${this.view.mover}`, d: pathOf(this.view, lines) }),
    );
    this.allow([...this.open].filter((line) => !lines.includes(line)));
  }

  /** @param {BoardView} view */
  #layOut(view) {
    const margin = 50 * labelScale(view);
    const size = [view.width, view.height].map((boxes) => UNIT * boxes + 2 * margin);
    this.picture.setAttribute("viewBox", `${-margin} ${-margin} ${size.join(" ")}`);

    const lines = [...view.lines.keys()];
    fill(this.layers.grid, svg("path", { class: "grid", d: pathOf(view, lines) }), ...coordinates(view));
    fill(this.layers.dots, svg("path", { class: "dots", d: dotsOf(view) }));
    fill(this.layers.targets, ...lines.map((line) => target(view, line, () => this.#choose(line))));
    this.#moveCursor(view, 0);
  }

  /** @param {number} line */
  #choose(line) {
    if (this.open.has(line)) this.onLine(line);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const step = STEPS[event.key];
    if (!this.view || event.altKey || !(step || event.key === "Enter" || event.key === " ")) return;

    event.preventDefault();
    if (step) {
      this.#moveCursor(this.view, nextLine(this.view, this.cursor, step));
      const state = this.view.drawn.includes(this.cursor) ? "drawn" : "free";
      fill(this.announcer, `${nameOf(this.view, this.cursor)}, ${state}`);
    } else {
      this.#choose(this.cursor);
    }
  }

  /**
   * @param {BoardView} view
   * @param {number} line
   */
  #moveCursor(view, line) {
    this.cursor = line;
    const [[x, y], [right, bottom]] = endsOf(view, line);
    const frame = { x: x - 16, y: y - 16, width: right - x + 32, height: bottom - y + 32, rx: 16 };
    fill(this.layers.cursor, svg("rect", { class: "cursor", ...frame }));
  }
}

/**
 * The nearest line in a direction. Up and down, lines across and upright ones take turns.
 * @param {BoardView} view
 * @param {number} from
 * @param {[number, number]} direction
 */
function nextLine(view, from, [right, down]) {
  const [x, y] = middleOf(view, from);
  const isAcross = y % UNIT === 0;
  const aside = isAcross || x === UNIT * view.width ? -UNIT / 2 : UNIT / 2;
  const wanted = right ? [x + UNIT * right, y] : [x + aside, y + (UNIT / 2) * down];

  const found = view.lines.findIndex((_, line) => `${middleOf(view, line)}` === `${wanted}`);
  return found < 0 ? from : found;
}

/**
 * All that is nearer to this line than to any other, so that a finger cannot miss.
 * @param {BoardView} view
 * @param {number} line
 * @param {() => unknown} onclick
 */
function target(view, line, onclick) {
  const [x, y] = middleOf(view, line);
  const half = UNIT / 2;

  return svg(
    "g",
    { class: "target", "data-line": line, onclick },
    svg("polygon", { points: `${x - half},${y} ${x},${y - half} ${x + half},${y} ${x},${y + half}` }),
    svg("path", { d: pathOf(view, [line]) }),
  );
}

/**
 * @param {BoardView} view
 * @param {number} box
 * @returns {Child}
 */
function ownedBox(view, box) {
  const owner = view.owners[box];
  const [x, y] = centreOf(view, box);
  const square = { x: x - UNIT / 2, y: y - UNIT / 2, width: UNIT, height: UNIT };
  return owner && svg("g", { class: `box side-${owner}` }, svg("rect", square), svg("text", { x, y }, owner));
}

/** @param {BoardView} view */
function coordinates(view) {
  const gap = 37 * labelScale(view);
  const style = { class: "coordinate", "font-size": 17 * labelScale(view) };

  // Little Golem's grid has letters and numbers for the lines and boxes too.
  const steps = view.notation === "golem" ? 2 : 1;
  const step = UNIT / steps;

  const letters = Array.from({ length: steps * view.width + 1 }, (_, x) =>
    svg("text", { ...style, x: step * x, y: UNIT * view.height + gap }, String.fromCharCode(97 + x)),
  );
  const numbers = Array.from({ length: steps * view.height + 1 }, (_, y) =>
    svg("text", { ...style, x: -gap, y: step * y }, steps * view.height + 1 - y),
  );
  return [...letters, ...numbers];
}
