// The kept analysis in IndexedDB, which all workers and tabs share. The page writes, since a busy worker cannot.
//
// A store is a log of batches of lines. A batch's key is the length of all that was written up to its end. So what is
// new to a reader is one range of keys, and so is what is too old to keep.

/** @import { Store } from "./messages.js" */

/** In characters. They lie apart, so that searches never crowd out a proof. */
const ROOM = { proofs: 4 << 20, searches: 8 << 20 };
/** For the database to open, in milliseconds. */
const LONGEST_WAIT = 10_000;

/** @type {Promise<IDBDatabase> | undefined} */
let database;
const unwritten = { proofs: "", searches: "" };
const lastRead = { proofs: 0, searches: 0 };
let writing = Promise.resolve();

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function openDatabase() {
  const request = indexedDB.open("dotzero-analysis");
  request.onupgradeneeded = () => {
    for (const store of Object.keys(ROOM)) request.result.createObjectStore(store);
  };
  /** @type {Promise<never>} */
  const late = new Promise((_, reject) => setTimeout(reject, LONGEST_WAIT, new Error("IndexedDB is silent")));
  const opened = await Promise.race([resultOf(request), late]);

  // A browser may close it, as when the user clears the site's data.
  opened.onclose = () => {
    database = undefined;
    Object.assign(lastRead, { proofs: 0, searches: 0 });
  };
  return opened;
}

/**
 * @param {Store} store
 * @param {IDBTransactionMode} mode
 */
async function open(store, mode) {
  database ??= openDatabase();
  return (await database).transaction(store, mode).objectStore(store);
}

/**
 * A browser that refuses to store it is no reason to give up an analysis.
 * @param {Store} store
 * @param {string} line
 */
export function keepLine(store, line) {
  if (!unwritten[store]) writing = writing.then(() => write(store)).catch(console.warn);
  unwritten[store] += line;
}

export function whenKept() {
  return writing;
}

/** @param {Store} store */
async function write(store) {
  const batch = unwritten[store];
  unwritten[store] = "";

  const log = await open(store, "readwrite");
  const last = await resultOf(log.openKeyCursor(null, "prev"));
  const end = Number(last?.key ?? 0) + batch.length;

  log.delete(IDBKeyRange.upperBound(end - ROOM[store]));
  await resultOf(log.put(batch, end));
}

/**
 * The lines that were written since the last call.
 * @param {Store} store
 */
export async function newLines(store) {
  try {
    const log = await open(store, "readonly");
    const unread = IDBKeyRange.lowerBound(lastRead[store], true);
    const [keys, batches] = await Promise.all([
      resultOf(log.getAllKeys(unread)),
      resultOf(log.getAll(unread)),
    ]);

    // Until it has ended it holds up all writing, and it cannot end while the worker computes.
    await new Promise((resolve) => Object.assign(log.transaction, { oncomplete: resolve, onabort: resolve }));

    lastRead[store] = Number(keys.at(-1) ?? lastRead[store]);
    return batches.join("");
  } catch {
    return "";
  }
}
