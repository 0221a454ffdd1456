// What is drawn over the board: chains, marks, candidates, and the buttons that take a chain.

import { svg } from "../dom.js";
import { percent, signed } from "../words.js";
import { centreOf, labelScale, middleOf, pathOf } from "./geometry.js";

/** @import { RankedLine, Chain, Mark, BoardView } from "../types.js" */

/** On a board with larger labels, only so many candidates fit. */
const FEW_CANDIDATES = 8;
/** A candidate whose chance is this close to the best one's is good too. */
const CLOSE_CHANCE = 0.05;

/**
 * @param {BoardView} view
 * @param {Chain} chain
 */
export function chainShape(view, { kind, boxes }) {
  const centres = boxes.map((box) => centreOf(view, box));
  const [x, y] = centres[Math.floor((centres.length - 1) / 2)] ?? [0, 0];

  return svg(
    "g",
    { class: `chain ${kind}` },
    svg("path", { d: `M${centres.join("L")}${kind === "loop" ? "Z" : "h0"}` }),
    kind !== "offered" && svg("text", { x, y }, boxes.length),
  );
}

/**
 * @param {BoardView} view
 * @param {Mark} mark
 */
export function markShape(view, { line, kind }) {
  const [x, y] = middleOf(view, line);

  return svg(
    "g",
    { class: `mark ${kind}`, "data-line": line },
    svg("path", { d: pathOf(view, [line]) }),
    svg("circle", { cx: x, cy: y, r: 15 }),
    svg("text", { x, y }, { hint: "?", right: "✓", wrong: "✕" }[kind]),
  );
}

/**
 * @param {BoardView} view
 * @param {Chain} offer
 * @param {() => unknown} onclick
 */
export function takeButton(view, { boxes }, onclick) {
  const [x, y] = centreOf(view, boxes[0] ?? 0);

  return svg(
    "g",
    { class: `take side-${view.mover}`, onclick },
    svg("title", {}, "Take the whole chain"),
    svg("circle", { cx: x, cy: y, r: 24 }),
    svg("text", { x, y }, `+${boxes.length}`),
  );
}

/**
 * @param {BoardView} view
 * @param {RankedLine[]} candidates Best first.
 */
export function candidateLabels(view, candidates) {
  const scale = labelScale(view);
  const tried = candidates
    .filter(({ chance }) => chance !== null)
    .slice(0, scale > 1 ? FEW_CANDIDATES : undefined);
  const bestChance = tried[0]?.chance ?? 0;

  const labels = tried.map((candidate, rank) => {
    const isClose = (candidate.chance ?? 0) > Math.max(0, bestChance - CLOSE_CHANCE);
    const grade = rank === 0 ? "best" : isClose ? "good" : "poor";
    const transform = `translate(${middleOf(view, candidate.line)}) scale(${scale})`;

    return svg(
      "g",
      {
        class: `candidate ${grade} ${candidate.proven ? "proven" : ""}`,
        "data-line": candidate.line,
        transform,
      },
      svg("rect", { x: -23, y: -19, width: 46, height: 38, rx: candidate.proven ? 3 : 13 }),
      svg("text", { class: "chance", y: -7 }, chanceOf(candidate)),
      svg("text", { class: "margin", y: 9 }, marginOf(candidate)),
    );
  });
  // The best lies on top.
  return labels.reverse();
}

/** @param {RankedLine} candidate */
export function chanceOf({ proven, chance }) {
  return proven ?? (chance === null ? "" : percent(chance));
}

/** @param {RankedLine} candidate */
export function marginOf({ proven, exact, final_lead: lead }) {
  if (lead === null) return "";
  if (exact) return signed(lead);
  return proven ? (lead < 0 ? "≤" : "≥") + signed(lead) : signed(lead, 1);
}
