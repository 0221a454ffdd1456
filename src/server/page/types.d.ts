// What the server sends and takes. Lines and boxes are numbers, as in docs/game.md.

export type Side = "A" | "B";
export type Outcome = "win" | "draw" | "loss";

export interface Game {
  /** A starting board's name, or else a diagram. */
  start: string;
  moves: number[];
}

export interface Chain {
  kind: "short" | "long" | "loop" | "offered";
  boxes: number[];
  lines: number[];
}

export interface View {
  width: number;
  height: number;
  lines: { name: string; dots: [[number, number], [number, number]] }[];
  drawn: number[];
  owners: (Side | null)[];
  score: [number, number];
  mover: Side | null;
  history: [number, Side][];
  chains: Chain[];
  take_all: { lines: number[]; boxes: number } | null;
  double_deal: number[] | null;
}

export interface Candidate {
  line: number;
  same_as: number[];
  visits: number;
  chance: number | null;
  final_lead: number | null;
  proven: Outcome | null;
  exact: boolean;
}

export interface Snapshot {
  sims: number;
  lines: Candidate[];
}

export interface Statement {
  topic: string;
  basis: "counted" | "proven" | "rule_of_thumb" | "estimate";
  text: string;
}

export interface Explanation {
  statements: Statement[];
  nimstring: { regions: { value: number | "loony"; lines: number[] }[] } | null;
}

export interface MistakeExplanation {
  statements: Statement[];
  refutation: number[];
  refutation_proven: boolean;
}

export interface ReviewedMove {
  move: number;
  mover: Side;
  line: number;
  best: number;
  value: number;
  best_value: number;
  boxes_lost: number | null;
  losing: boolean;
  outcome_proven: boolean;
  explanation: MistakeExplanation | null;
}

export interface Verdict extends ReviewedMove {
  right: boolean;
}

export interface Review {
  moves: ReviewedMove[];
  summary: {
    decisive_move: number | null;
    decisive_proven: boolean | null;
    loser: Side | null;
    proven_lost_from: number | null;
  };
}

export interface PuzzleName {
  set: string;
  number: number;
}

export interface Puzzle {
  name: string | null;
  game: Game;
  outcome: Outcome | null;
  answers: number[];
  /** The best margin is wanted, and not just the best outcome. */
  every_box?: boolean;
}

export interface Branches {
  shown: TreeNode[];
  folded: { lines: number; visits: number; prior: number };
}

export interface TreeNode {
  lines: number[];
  boxes: [number, Side][];
  side: Side;
  value: number;
  visits: number;
  prior: number;
  exploration: number;
  proven: Outcome | null;
  below: Branches;
}

export interface Run {
  name: string;
  board: string;
  generations: number[];
  processor_seconds: number;
  accuracy: number | null;
  rating: number | null;
  rating_interval: [number, number] | null;
}

export interface Point {
  x: number;
  value: number;
  low: number;
  high: number;
}

export interface Figure {
  title: string;
  x_name: string;
  curves: Point[][];
}

export interface GameFile {
  name: string;
  games: (Game & { name: string | null })[];
  remark: string | null;
}

export interface Setup {
  levels: { name: string; about: string; rating: number }[];
  files: GameFile[];
  puzzle_sets: { name: string; about: string; count: number }[];
  runs: string[];
  largest_request: number;
}

export type Opponent = { level: number } | { run: number; generation: number };

/** Each route's request and answer. */
export interface Routes {
  setup: [null, Setup];
  view: [Game, View];
  edit: [{ board: string; drawn: number[]; owners: (Side | null)[]; mover: Side }, Game];
  turn: [{ game: Game; opponent: Opponent }, number[]];
  hint: [Game, number];
  explain: [Game, Explanation];
  puzzle: [PuzzleName, Puzzle];
  verdict: [{ game: Game; line: number; every_box: boolean; puzzle?: PuzzleName }, Verdict];
  tree: [{ game: Game; sims: number }, { sims: number; value: number; root: Branches; dot: string }];
  runs: [null, { runs: Run[]; figures: Figure[] }];
}

/** For the routes that report as they go: each report, and the result. */
export interface Streams {
  analyse: [Snapshot, Snapshot];
  review: [{ phase?: string; steps: number }, Review];
}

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
