// What passes between the page and a worker.

export interface Engine {
  module: WebAssembly.Module;
  model: ArrayBuffer;
}

export interface Start extends Engine {
  /** In MiB: for the solver, and the most for the whole engine. */
  memory: number;
  limit: number;
  /** It is never revoked. If even this cannot be read, a host's policy forbids blobs. */
  lastingTicket: string;
}

export interface Call {
  route: string;
  /** In JSON. */
  request: string;
  /** Whether it needs the kept analysis. */
  studies?: boolean;
  /** Of a file. */
  content?: ArrayBuffer;
}

export interface ToWorker extends Call {
  /** A blob's URL, which the page revokes when it abandons the call. */
  ticket: string;
  /** With the first call. */
  start?: Start;
}

export type Store = "proofs" | "searches";

/** A trap leaves the engine unfit for use. Unless a panic came first, its cause is a lack of memory. */
export type LastRow = { result: unknown } | { error: string } | { panic: string } | { trap: string };

/** Any other row is a report. */
export type FromWorker = LastRow | { store: Store; line: string };
