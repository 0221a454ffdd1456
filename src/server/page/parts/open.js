// Takes a position or a game that is pasted, dropped or picked, or that the server was started with.

import { go, readAddress } from "../address.js";
import { button, field, form, isTyping, note, row, select } from "../controls.js";
import { fill, html } from "../dom.js";
import { keyOf } from "../games.js";
import { notify, Refusal } from "../notice.js";
import { keepInThisTab, loadedGames, store, storeGames } from "../storage.js";
import { read } from "../transport.js";
import { counted } from "../words.js";
import { readingChoices } from "./reading_choices.js";

/** @import { GameFile, NamedGame, ReadRequest, Setup } from "../types.js" */

/** The browser must keep them, and each look at the openings sends them all. */
const MOST_GAMES = 2000;

const dialog = html("dialog", { "aria-label": "Open a position or a game" });

/** @param {Setup} setup */
export function acceptFiles(setup) {
  document.body.append(dialog);
  document.querySelector("#open")?.addEventListener("click", () => askForFile(setup));

  document.addEventListener("paste", (event) => isTyping(event) || receive(event.clipboardData, setup));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    dialog.close();
    receive(event.dataTransfer, setup);
  });
}

/** @param {Setup} setup */
export function askForFile(setup) {
  const text = html("textarea", { rows: 6, spellcheck: "false", placeholder: "3x3:0,1,2" });
  const picker = html("input", { type: "file", multiple: true });
  const problem = html("p", { class: "problem", role: "alert" });
  const choices = readingChoices();

  const attempt = (/** @type {File[]} */ files) =>
    openFiles(files, setup, choices.chosen()).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      fill(problem, `That cannot be read: ${error.message}`);
    });
  const picked = () => [...(picker.files ?? [])];
  picker.addEventListener("change", () => attempt(picked()));

  showDialog(
    "Open a position or a game",
    form(
      () => attempt(text.value ? [pasted(text.value)] : picked()),
      field("Moves, a diagram, a puzzle's name, or the text of a file", text),
      field("Or files", picker),
      note("You can also paste or drop one anywhere on the page."),
      choices.element,
      problem,
      row(
        html("button", { class: "primary" }, "Open"),
        button("Cancel", () => dialog.close()),
      ),
    ),
    setup.files.length > 0 && html("h2", {}, "Files that dotzero was started with"),
    row(...setup.files.map((file) => button(file.name, () => offer([file])))),
  );
}

/** @param {string} text */
function pasted(text) {
  return new File([text], "the pasted text");
}

/**
 * @param {DataTransfer | null} transfer
 * @param {Setup} setup
 */
function receive(transfer, setup) {
  if (!transfer) return;
  return openFiles(
    transfer.files.length > 0 ? [...transfer.files] : [pasted(transfer.getData("text/plain"))],
    setup,
  );
}

/**
 * @param {File[]} files
 * @param {Setup} setup
 * @param {Partial<ReadRequest>} [choices]
 */
async function openFiles(files, { largest_file: limit }, choices = {}) {
  const opened = [];

  for (const file of files) {
    if (file.size > limit)
      throw new Refusal(`${file.name} is larger than the limit of ${limit / 2 ** 20} MiB`);

    const [, link] = /^\s*https?:\S+(#\/\w+\?\S*)\s*$/.exec(await file.text()) ?? [];
    if (link && files.length === 1) {
      dialog.close();
      location.hash = link;
      return;
    }

    const withName = (/** @type {Error} */ error) =>
      Promise.reject(
        files.length > 1 && error instanceof Refusal
          ? new Refusal(`${file.name}: ${error.message}. None of the files was opened`)
          : error,
      );
    opened.push(await read({ ...choices, name: file.name }, file).catch(withName));
  }
  offer(opened);
}

/** @param {GameFile[]} files */
function offer(files) {
  const [file] = files;
  if (files.length > 1 || readAddress().screen === "games") addToGames(files);
  else if (file) chooseGame(file);
}

/** @param {GameFile[]} files */
function addToGames(files) {
  const games = loadedGames();
  const identity = (/** @type {NamedGame} */ game) => JSON.stringify([game.name, game.heading, keyOf(game)]);
  const known = new Set(games.map(identity));

  const played = files.flatMap((file) => file.games).filter((game) => game.moves.length > 0);
  if (played.length === 0) throw new Refusal("there are no games here, only positions");

  const added = played.filter((game) => !known.has(identity(game)));
  if (games.length + added.length > MOST_GAMES) {
    throw new Refusal(
      `that would be more than the limit of ${counted(MOST_GAMES, "game")}; “dotzero review” takes more`,
    );
  }

  const isKept = storeGames([...games, ...added]);
  if (played.some((game) => game.came_in === "golem")) store({ notation: "golem" });
  dialog.close();
  go("games", {});

  const remarks = files.flatMap(({ remark }) => remark ?? []);
  for (const { name, games } of files) {
    if (games.every((game) => game.moves.length === 0)) remarks.push(`${name} has no game, only positions.`);
  }
  if (!isKept) remarks.push("The browser cannot keep these games, so open them again on your next visit.");
  if (remarks.length > 0) notify(remarks.join(" "));
}

/**
 * The page goes over to the game's notation, and remembers its names. Returns its address.
 * @param {NamedGame} game
 */
export function takeUp(game) {
  if (game.came_in === "golem") store({ notation: "golem" });
  keepInThisTab({ opened: game });
  return { start: game.start, moves: game.moves };
}

/** @param {GameFile} file */
function chooseGame(file) {
  if (file.games.length === 1) return openGame(file, 0);

  const choice = select(
    file.games.map(({ name, moves }, index) => [
      index,
      `${index + 1}. ${name ?? counted(moves.length, "move")}`,
    ]),
    0,
  );
  showDialog(
    file.name,
    form(
      () => openGame(file, Number(choice.value)),
      field("Row", choice),
      row(
        html("button", { class: "primary" }, "Open"),
        file.games.some(({ moves }) => moves.length > 0) &&
          button("Review them all", async () => addToGames([file])),
        button("Cancel", () => dialog.close()),
      ),
    ),
  );
}

/**
 * @param {GameFile} file
 * @param {number} index
 */
function openGame({ games, remark }, index) {
  const game = games[index];
  const { screen } = readAddress();
  if (!game) return;

  dialog.close();
  go(["review", "tree"].includes(screen) ? screen : "analyse", takeUp(game));
  if (remark) notify(remark);
}

/**
 * @param {string} heading
 * @param {...import("../dom.js").Child} children
 */
function showDialog(heading, ...children) {
  dialog.close();
  fill(dialog, html("h2", {}, heading), ...children);
  dialog.showModal();
}
