// Runs the engine, away from the page's thread. src/worker.rs is the other side of its imports.

import { newLines } from "./kept_analysis.js";

/** @import { Start, ToWorker } from "./messages.js" */

const PAGES_IN_A_MIB = 16;
/** As .cargo/config.toml has it, in MiB. */
const FIRST_MEMORY = 8;

/** @type {{ start: (memory: number) => void, ask: (seed: number) => void }} */
let engine;
/** @type {Uint8Array[]} What the call under way has still to receive. */
let inputs = [];
let ticket = "";

/**
 * Shared memory would need special headers. A synchronous XHR is the only other way for a busy worker to hear news.
 * @param {string} url
 */
function isValid(url) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

/** @param {Start} options */
async function start({ module, model, memory: forTheSolver, limit, lastingTicket }) {
  const memory = new WebAssembly.Memory({
    initial: FIRST_MEMORY * PAGES_IN_A_MIB,
    maximum: limit * PAGES_IN_A_MIB,
  });
  const bytesAt = (/** @type {number} */ address) => new Uint8Array(memory.buffer, address >>> 0);

  const worker = {
    milliseconds: () => performance.now(),
    is_abandoned: () => !isValid(ticket) && isValid(lastingTicket),
    next_length: () => inputs[0]?.length ?? 0,
    copy_next: (/** @type {number} */ address) => bytesAt(address).set(inputs.shift() ?? []),
    take_row: (/** @type {number} */ address, /** @type {number} */ length) =>
      postMessage(JSON.parse(new TextDecoder().decode(bytesAt(address).subarray(0, length)))),
  };
  const { exports } = await WebAssembly.instantiate(module, { env: { memory }, worker });

  engine = /** @type {typeof engine} */ (exports);
  inputs = [new Uint8Array(model)];
  engine.start(forTheSolver);
}

addEventListener("message", async (/** @type {MessageEvent<ToWorker>} */ { data: call }) => {
  try {
    if (call.start) await start(call.start);

    const kept = call.studies ? [await newLines("proofs"), await newLines("searches")] : ["", ""];
    const texts = [...kept, call.route, call.request];
    inputs = [...texts.map((text) => new TextEncoder().encode(text)), new Uint8Array(call.content ?? [])];
    ticket = call.ticket;
    engine.ask(Math.random() * 2 ** 32);
  } catch (error) {
    const mayBeMemory = error instanceof RangeError || error instanceof WebAssembly.RuntimeError;
    postMessage(mayBeMemory ? { trap: `${error}` } : { panic: `${error}` });
  }
});
