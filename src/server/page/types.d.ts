// The page's own types, beside those that the engine sends and takes.

import type { PuzzleView, Setup } from "./engine.js";

export type * from "./engine.js";

/** One that the browser has kept may have no `every_box`. */
export type Puzzle = Omit<PuzzleView, "every_box"> & { every_box?: boolean };

/** What a screen is given. */
export interface Context {
  root: HTMLElement;
  params: URLSearchParams;
  setup: Setup;
  /** Aborts when the screen is left. */
  signal: AbortSignal;
}

export interface Mark {
  line: number;
  kind: "hint" | "right" | "wrong";
}
