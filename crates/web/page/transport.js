// Takes requests to the engine's workers. In the static site, this stands in for src/server/page/transport.js.

import { Lane } from "./lane.js";
import { Refusal } from "./notice.js";

/** @import { GameFile, ReadRequest } from "./types.js" */

export const HAS_RUNS = false;

/** What `serve` gives a solver, in MiB. A device gets all of that if it has 8 GB. */
const MOST_MEMORY = 512;
/** Only Chromium tells the memory, in GB. A phone's tab is ended long before it has used its share of that. */
const gigabytes = Math.min(
  "deviceMemory" in navigator ? Number(navigator.deviceMemory) : 8,
  matchMedia("(pointer: coarse)").matches ? 2 : 8,
);
const memory = (MOST_MEMORY * gigabytes) / 8;

// A worker does one thing at a time. So the board has its own, and so has what is asked while a search goes on.
const board = new Lane(engine, 0);
const searches = new Lane(engine, memory);
const beside = new Lane(engine, memory);

/** @param {string} route */
function laneOf(route) {
  if (["setup", "view", "edit", "puzzle", "summaries"].includes(route)) return board;
  return ["explain", "verdict", "explore"].includes(route) ? beside : searches;
}

/**
 * @param {string} route
 * @param {string} request In JSON.
 * @param {AbortSignal} signal
 * @param {(report: any) => void} [onReport] For a route that reports as it goes.
 */
export function send(route, request, signal, onReport) {
  const lane = laneOf(route);
  const studies = lane !== board && !["turn", "tree", "dot"].includes(route);
  return lane.ask({ route, request, studies }, signal, onReport);
}

/**
 * @param {ReadRequest} request
 * @param {Blob} file
 * @returns {Promise<GameFile>}
 */
export async function read(request, file) {
  const call = { route: "read", request: JSON.stringify(request), content: await file.arrayBuffer() };
  return board.ask(call, new AbortController().signal);
}

/**
 * One of the page's own files.
 * @param {string} name
 */
export async function load(name) {
  try {
    const response = await fetch(new URL(name, import.meta.url));
    if (response.ok) return await new Response(response.body?.pipeThrough(showingProgress())).blob();
  } catch {
    // A browser does not say why.
  }
  throw new Refusal(`${name} could not be downloaded; check the connection, or reload the page`);
}

let bytesLoaded = 0;

/** A host that compresses does not tell how much there is to come. */
function showingProgress() {
  return new TransformStream({
    transform(chunk, stream) {
      bytesLoaded += chunk.length;
      document
        .querySelector("#loading")
        ?.replaceChildren(`Loading the engine… ${(bytesLoaded / 1e6).toFixed(1)} MB`);
      stream.enqueue(chunk);
    },
  });
}

/** @type {Promise<import("./messages.js").Engine> | undefined} */
let downloaded;

function engine() {
  downloaded ??= download().catch((error) => {
    downloaded = undefined;
    throw error;
  });
  return downloaded;
}

async function download() {
  const [code, model] = await Promise.all([load("engine.wasm"), load("model.int8")]);
  const module = await WebAssembly.compile(await code.arrayBuffer()).catch((error) => {
    throw new Refusal(`this browser cannot run the engine, which needs WebAssembly with SIMD (${error})`);
  });

  // Only now, so that it finds these two in the browser's cache. Without HTTPS there is none, and the page works online.
  navigator.serviceWorker?.register("service_worker.js").catch(console.warn);
  return { module, model: await model.arrayBuffer() };
}
