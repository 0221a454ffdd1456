// A worker with an engine, and the calls that wait for it.

import { keepLine, whenKept } from "./kept_analysis.js";
import { Refusal } from "./notice.js";

/** @import { Call, Engine, FromWorker, LastRow } from "./messages.js" */

// In MiB.
const LEAST_MEMORY = 8;
/** For the model, the puzzles, the kept analysis and a file that is read. */
const BESIDES_SEARCHES = 128;

const lastingTicket = URL.createObjectURL(new Blob());

/** A search ends far sooner once it is abandoned. In milliseconds. */
const LONGEST_END = 3000;

export class Lane {
  /** @type {Worker | undefined} It is started by the call that needs it. */
  #worker;
  /** @type {Promise<unknown>} */
  #lastCall = Promise.resolve();
  #engine;
  #memory;

  /**
   * @param {() => Promise<Engine>} engine
   * @param {number} memory For its solver, in MiB.
   */
  constructor(engine, memory) {
    this.#engine = engine;
    this.#memory = Math.max(memory, LEAST_MEMORY);
  }

  /**
   * @param {Call} call
   * @param {AbortSignal} signal
   * @param {(report: unknown) => void} [onReport]
   * @returns {Promise<any>}
   */
  ask(call, signal, onReport = () => {}) {
    const answer = this.#lastCall.then(() => this.#answer(call, signal, onReport));
    this.#lastCall = answer.catch(() => {});
    return answer;
  }

  /**
   * Where the memory runs out, it tries again with half as much for the solver, whose reach then falls.
   * @param {Call} call
   * @param {AbortSignal} signal
   * @param {(report: unknown) => void} onReport
   */
  async #answer(call, signal, onReport) {
    const atFirst = this.#memory;

    for (;;) {
      const [engine] = await Promise.all([this.#engine(), call.studies && whenKept()]);
      signal.throwIfAborted();

      const last = await this.#send(engine, call, signal, onReport);
      if ("trap" in last && this.#memory / 2 >= LEAST_MEMORY) {
        this.#memory /= 2;
        continue;
      }
      if ("trap" in last) this.#memory = atFirst;
      signal.throwIfAborted();

      if ("result" in last) return last.result;
      if ("error" in last) throw new Refusal(last.error);
      if ("panic" in last) throw new Refusal(`the engine failed: ${last.panic}`);
      throw new Refusal(`the browser has too little memory for that (${last.trap})`);
    }
  }

  /**
   * @param {Engine} engine
   * @param {Call} call
   * @param {AbortSignal} signal
   * @param {(report: unknown) => void} onReport
   * @returns {Promise<LastRow>}
   */
  #send(engine, call, signal, onReport) {
    // A search's tree, the transposition table and gaps between them take up to twice as much as the solver.
    const limit = 3 * this.#memory + BESIDES_SEARCHES;
    const start = this.#worker ? undefined : { ...engine, memory: this.#memory, limit, lastingTicket };
    this.#worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const worker = this.#worker;
    const ticket = URL.createObjectURL(new Blob());
    let overdue = 0;

    return new Promise((resolve) => {
      const end = (/** @type {LastRow} */ last) => {
        signal.removeEventListener("abort", abandon);
        clearTimeout(overdue);
        URL.revokeObjectURL(ticket);
        resolve(last);
      };
      const endWorker = (/** @type {LastRow} */ last) => {
        Object.assign(worker, { onmessage: null, onerror: null }).terminate();
        this.#worker = undefined;
        end(last);
      };
      const abandon = () => {
        URL.revokeObjectURL(ticket);
        overdue = setTimeout(endWorker, LONGEST_END, { error: "the search did not end" });
      };

      worker.onmessage = (/** @type {MessageEvent<FromWorker>} */ { data: row }) => {
        if ("store" in row) keepLine(row.store, row.line);
        else if ("trap" in row || "panic" in row) endWorker(row);
        else if ("result" in row || "error" in row) end(row);
        else if (!signal.aborted) onReport(row);
      };
      worker.onerror = () => endWorker({ error: "the engine could not be started; reload the page" });
      signal.addEventListener("abort", abandon);
      worker.postMessage({ ...call, ticket, start });
    });
  }
}
