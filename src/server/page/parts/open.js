// Takes a position or a game that is pasted, dropped or picked, or that the server was started with.

import { go, readAddress } from "../address.js";
import { Refusal, read } from "../api.js";
import { button, field, form, isTyping, note, row, select } from "../controls.js";
import { fill, html } from "../dom.js";
import { notify } from "../notice.js";
import { counted } from "../words.js";
import { readingChoices } from "./reading_choices.js";

/** @import { GameFile, ReadRequest, Setup } from "../types.js" */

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
  const picker = html("input", { type: "file" });
  const problem = html("p", { class: "problem", role: "alert" });
  const choices = readingChoices();

  const attempt = (/** @type {File | undefined} */ file) =>
    file &&
    openFile(file, setup, choices.chosen()).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      fill(problem, `That cannot be read: ${error.message}`);
    });
  picker.addEventListener("change", () => attempt(picker.files?.[0]));

  showDialog(
    "Open a position or a game",
    form(
      () => attempt(text.value ? pasted(text.value) : picker.files?.[0]),
      field("Moves, a diagram, a puzzle's name, or the text of a file", text),
      field("Or a file", picker),
      note("You can also paste or drop one anywhere on the page."),
      choices.element,
      problem,
      row(
        html("button", { class: "primary" }, "Open"),
        button("Cancel", () => dialog.close()),
      ),
    ),
    setup.files.length > 0 && html("h2", {}, "Files that dotzero was started with"),
    row(...setup.files.map((file) => button(file.name, () => chooseGame(file)))),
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
  return transfer && openFile(transfer.files[0] ?? pasted(transfer.getData("text/plain")), setup);
}

/**
 * @param {File} file
 * @param {Setup} setup
 * @param {Partial<ReadRequest>} [choices]
 */
async function openFile(file, { largest_request: limit }, choices = {}) {
  if (file.size > limit) throw new Refusal(`${file.name} is larger than the limit of ${limit / 2 ** 20} MiB`);

  const [, link] = /^\s*https?:\S+(#\/\w+\?\S*)\s*$/.exec(await file.text()) ?? [];
  if (link) {
    dialog.close();
    location.hash = link;
    return;
  }
  chooseGame(await read({ ...choices, name: file.name }, file));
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
  const { start = "", moves = [] } = games[index] ?? {};
  const { screen } = readAddress();

  dialog.close();
  go(["review", "tree"].includes(screen) ? screen : "analyse", { start, moves });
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
