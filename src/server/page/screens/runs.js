// The curves of training runs as they grow, and a game against any generation.

import { go } from "../address.js";
import { askOnce } from "../api.js";
import { button, card, field, note, row, select } from "../controls.js";
import { fill, html } from "../dom.js";
import { causeOf } from "../notice.js";
import { pause } from "../tasks.js";

/** @import { Comparison, Context, Plot, RunSummary, WatchedRun } from "../types.js" */

const BETWEEN_LOOKS = 2000;

/** @param {Context} context */
export async function runs({ root, setup, signal }) {
  if (setup.runs.length === 0) {
    const command = html("pre", {}, "dotzero train --run runs/first\ndotzero serve runs/first");
    root.append(
      card(
        "No runs",
        note("Name run folders when you start dotzero, and watch them learn here, side by side."),
        command,
      ),
    );
    return;
  }

  const cards = setup.runs.map(runCard);
  const charts = html("div", { class: "detail" });
  const problem = html("p", { class: "problem", role: "alert" });
  const method = note(
    "Scores are those of the network alone. Ratings are in Elo above the player “hard”, and bands are 95 % intervals.",
  );
  root.append(
    problem,
    html("div", { class: "charts" }, ...cards.map(({ element }) => element)),
    charts,
    method,
  );

  for (let shown = ""; ; await pause(BETWEEN_LOOKS, signal)) {
    const overview = await askOnce("runs", null, signal).catch((error) => {
      fill(problem, `${causeOf(error)} This page goes on asking.`);
    });
    if (overview) fill(problem);
    if (!overview || JSON.stringify(overview) === shown) continue;

    shown = JSON.stringify(overview);
    for (const [index, run] of overview.runs.entries()) cards[index]?.update(run);
    fill(charts, ...overview.comparisons.flatMap(comparison));
  }
}

/** @param {Comparison} comparison */
function comparison({ boards, plots }) {
  return [html("h2", {}, `On ${boards}`), html("div", { class: "charts" }, ...plots.map(chart))];
}

/** @param {Plot} plot */
function chart({ title, svg }) {
  const drawing = svg && new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("svg");
  if (drawing) Object.assign(drawing, { role: "img", ariaLabel: title });

  const content = drawing || note("Nothing to show yet.");
  return html("figure", { class: "card chart" }, html("figcaption", {}, title), content);
}

/**
 * @param {string} name
 * @param {number} index
 */
function runCard(name, index) {
  let start = "";
  const facts = html("dl");
  const about = note();
  const problem = html("p", { class: "problem" });
  const generations = select([], "");
  const play = button("Play against it", () =>
    go("play", { start, run: index, generation: generations.value }),
  );

  /** @param {WatchedRun} watched */
  function update(watched) {
    fill(problem, "problem" in watched && `This run cannot be read: ${watched.problem}`);
    if ("problem" in watched) return;

    const { summary: run, notes } = watched;
    fill(about, [`On ${run.rated_on}`, ...notes].join(" · "));
    start = run.board;
    element.style.setProperty("--series", run.colour);
    const entries = Object.entries(factsOf(run));
    fill(
      facts,
      ...entries.map(([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value))),
    );

    // The choice follows the newest generation until the user makes another.
    const chosen = generations.selectedIndex > 0 ? generations.value : undefined;
    const options = run.generations
      .toReversed()
      .map((value) => html("option", { value, selected: `${value}` === chosen }, value));
    fill(generations, ...options);
  }

  const element = card(name, problem, about, facts, row(field("Generation", generations), play));
  element.classList.add("run");
  return { element, update };
}

/** @param {RunSummary} run */
function factsOf({ generations, processor_seconds: seconds, accuracy, rating, rating_interval: interval }) {
  return {
    generations: generations.at(-1) ?? 0,
    "processor minutes": (seconds / 60).toFixed(1),
    accuracy: accuracy === null ? "–" : `${(100 * accuracy).toFixed(1)}%`,
    rating:
      rating === null || !interval ? "–" : `${Math.round(rating)} ± ${Math.round(interval[1] - rating)}`,
  };
}
