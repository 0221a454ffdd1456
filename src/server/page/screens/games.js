// All of a player's games: where they turn, which mistakes come again, and the results by side and by opening.

import { go, keep, reopen } from "../address.js";
import { ask } from "../api.js";
import { busy, button, card, field, note, row, select, table } from "../controls.js";
import { fill, html } from "../dom.js";
import { keyOf } from "../games.js";
import { notify } from "../notice.js";
import { puzzleOf } from "../parts/attempt.js";
import { askForFile } from "../parts/open.js";
import { playerCards } from "../parts/player_summary.js";
import { keepInThisTab, kept, loadedGames, storeGames } from "../storage.js";
import { pause } from "../tasks.js";
import { counted } from "../words.js";
import { practiseMistakes } from "./practise.js";

/** @import { Context, GameFacts, NamedGame, ReviewedGame } from "../types.js" */

/** That leaves one of the server's searches for another tab. */
const MOST_AT_ONCE = 3;
const BETWEEN_SUMMARIES = 1500;

/** @type {Map<string, ReviewedGame>} After a reload, the kept analysis brings them back quickly. */
const reviewed = new Map();

/** @param {Context} context */
export async function games({ root, params, setup, signal }) {
  const all = loadedGames();
  const add = button("Add games", () => askForFile(setup), { class: all.length > 0 ? "" : "primary" });

  if (all.length === 0) {
    const about =
      "Drop your files here, or an archive from Little Golem. You will see where your games turn, and which mistakes come again.";
    root.append(card("Your games", note(about), add));
    return;
  }

  let name = params.get("player") ?? undefined;
  const keys = all.map((game, index) => JSON.stringify([index, kept().notation, game.heading, keyOf(game)]));
  const finished = () => keys.flatMap((key) => reviewed.get(key) ?? []);

  const bar = html("progress", { max: all.length, "aria-label": "Progress" });
  const state = note();
  const tools = row();
  const results = html("div", { class: "summaries" });
  root.append(card(counted(all.length, "game"), bar, state, tools), results);

  async function showSummary() {
    const done = finished();
    const { owner, players } = await ask(
      "summaries",
      done.map(({ facts }) => facts),
      signal,
    );
    const summary = players.find(({ player }) => player === (name ?? owner)) ?? players[0];
    const isWhole = done.length === all.length;

    Object.assign(bar, { value: done.length, hidden: isWhole });
    fill(state, !isWhole && busy(`Reviewed ${done.length} so far…`));

    const byGames = players.toSorted((a, b) => b.games - a.games);
    const choice = select(
      byGames.map(({ player, games }) => [player, `${player} (${games})`]),
      summary?.player ?? "",
      (chosen) => {
        name = chosen;
        keep("games", { player: name });
        choice.blur();
        return showSummary();
      },
    );

    const puzzles = done.flatMap((game) => puzzlesIn(game, all, summary?.player));
    // Those that cost a result come first.
    puzzles.sort((a, b) => Number(a.every_box) - Number(b.every_box));
    const practise = button(
      `Practise ${counted(puzzles.length, "mistake")}`,
      () => practiseMistakes(puzzles),
      { class: "primary" },
    );

    // A list that is open must not be taken from under the user's hand.
    if (isWhole || !tools.querySelector("select:focus")) {
      fill(
        tools,
        summary && field("Player", choice),
        puzzles.length > 0 && practise,
        add,
        button("Remove all", removeAll),
      );
    }
    if (summary) fill(results, ...playerCards(summary, open), gameList(done, summary.player));
  }

  /**
   * @param {number} number From 1.
   * @param {number} [at]
   */
  function open(number, at) {
    const game = all[number - 1];
    if (!game) return;

    keepInThisTab({ opened: game });
    go("review", { start: game.start, moves: game.moves, at });
  }

  /**
   * @param {ReviewedGame[]} done
   * @param {string} player
   */
  function gameList(done, player) {
    const rows = done
      .filter(({ facts }) => sideOf(player, facts) >= 0)
      .map(({ facts }) => {
        const side = sideOf(player, facts);
        const title = all[facts.row - 1]?.name ?? `Game ${facts.row}`;
        const link = button(title, () => open(facts.row), { class: "link" });
        return [
          link,
          facts.outcomes?.[side] ?? "unfinished",
          facts.board,
          "AB"[side],
          facts.players[1 - side],
        ];
      });
    return card("Games", table(["game", "result", "board", "side", "against"], rows));
  }

  function removeAll() {
    const undo = () => {
      storeGames(all);
      reopen();
    };
    storeGames([]);
    reopen();
    notify("The games are removed from this page.", button("Undo", undo));
  }

  const waiting = keys.entries();
  async function reviewInTurn() {
    for (const [index, key] of waiting) {
      const game = all[index];
      if (!game || reviewed.has(key)) continue;

      const request = {
        row: index + 1,
        game: { start: game.start, moves: game.moves },
        heading: game.heading,
      };
      reviewed.set(key, await ask("facts", request, signal));
    }
  }

  const work = Promise.all(Array.from({ length: Math.min(setup.threads, MOST_AT_ONCE) }, reviewInTurn));
  for (let shown = -1; shown < all.length; await Promise.race([work, pause(BETWEEN_SUMMARIES, signal)])) {
    if (finished().length === shown) continue;
    shown = finished().length;
    await showSummary();
  }
}

/**
 * @param {ReviewedGame} reviewed
 * @param {NamedGame[]} all
 * @param {string} [player]
 */
function puzzlesIn({ facts, mistakes }, all, player) {
  const game = all[facts.row - 1];
  const own = mistakes.filter(({ mover }) => mover === "AB"[sideOf(player ?? "", facts)]);
  return game ? own.map((mistake) => puzzleOf(game, mistake)) : [];
}

/**
 * 0 for A, 1 for B, and -1 if the player is not in the game.
 * @param {string} player
 * @param {GameFacts} facts
 */
function sideOf(player, { players }) {
  return players.findIndex((name) => name.toLowerCase() === player.toLowerCase());
}
