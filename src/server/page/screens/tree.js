// The tree of a search, to fold and unfold, with the board at each node.

import { gameIn, go, keep, numberIn } from "../address.js";
import { ask } from "../api.js";
import { nameOf } from "../board/geometry.js";
import { Stage } from "../board/stage.js";
import { thumbnail } from "../board/thumbnail.js";
import { busy, button, card, download, field, note, panel, row, select, sideBadge } from "../controls.js";
import { fill, html } from "../dom.js";
import { after, keyOf } from "../games.js";
import { inThisTab, keepInThisTab } from "../storage.js";
import { counted, signed } from "../words.js";

/** @import { Branches, Context, NodeView, BoardView } from "../types.js" */

const SIMS = [100, 1500, 20000];
const COLUMNS = {
  V: "the line's value for who draws it, from −1 to 1",
  N: "visits",
  P: "prior",
  U: "exploration term",
};
/** So many nodes of the main line are unfolded at first. */
const UNFOLDED = 2;
/** Of one node's lines. The others come on request. */
const AT_FIRST = 5;

/** @param {Context} context */
export async function tree({ root, params, signal }) {
  const game = gameIn(params);
  const { tree: last } = inThisTab();
  const sims = numberIn(params, "sims") ?? (last?.game === keyOf(game) ? last.sims : 1500);
  let selected = game;

  const stage = new Stage(signal);
  const content = html("div", { class: "outline" }, note(busy("Searching…")));
  const budget = select(
    [...new Set([...SIMS, sims])].map((count) => [count, count.toLocaleString("en")]),
    sims,
    (sims) => go("tree", { ...game, sims }),
  );
  const tools = row(
    field("Simulations", budget),
    button("Analyse this node", () => go("analyse", selected)),
  );
  const legend = note(
    Object.entries(COLUMNS)
      .map(([letter, meaning]) => `${letter}: ${meaning}.`)
      .join(" "),
    " The main line has a bar beside it.",
  );

  keep("tree", { ...game, sims });
  root.append(stage.element, panel(card("Search tree", tools, content, legend)));

  const view = await stage.show(game);
  if (!view.mover) return fill(content, note("The game is over, so there is nothing to search."));
  const searched = await ask("tree", { game, sims }, signal);

  /** @type {(path: NodeView[], element: Element) => unknown} */
  const onSelect = (path, element) => {
    content.querySelector(".selected")?.classList.remove("selected");
    element.classList.add("selected");
    selected = after(
      game,
      path.flatMap((node) => node.lines),
    );
    return stage.show(selected);
  };

  const rootButton = button(`Root: ${counted(searched.sims, "simulation")}`, () => onSelect([], heading), {
    class: "link",
  });
  const heading = html(
    "div",
    { class: "node heading" },
    rootButton,
    ...Object.keys(COLUMNS).map((letter) => html("span", {}, letter)),
  );

  const open = unfolded(keyOf(game), sims, searched.root);
  fill(content, heading, ...branches({ view, onSelect, open }, [], searched.root, true));

  const save = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const paths = shownPaths(searched.root, [], open);
    download("tree.dot", await ask("dot", { tree: { game, sims }, paths }, signal), "text/vnd.graphviz");
  };
  tools.append(html("a", { class: "button", href: location.hash, onclick: save }, "Download as dot"));
}

/**
 * @typedef {object} Unfolded Nodes by their lines from the root. After a `+`, all of a node's lines are shown.
 * @property {(key: string) => boolean} has
 * @property {(key: string, isOpen: boolean) => void} set
 */

/**
 * @typedef {object} Outline
 * @property {BoardView} view
 * @property {(path: NodeView[], element: Element) => unknown} onSelect
 * @property {Unfolded} open
 */

/** @param {NodeView[]} path */
function linesOf(path) {
  return path.map(({ lines: [line = 0] }) => line);
}

/**
 * As the user left this search, or else the top of its main line.
 * @param {string} game
 * @param {number} sims
 * @param {Branches} root
 * @returns {Unfolded}
 */
function unfolded(game, sims, root) {
  const { tree: last } = inThisTab();
  const isKnown = last?.game === game && last.sims === sims;
  const open = new Set(isKnown ? last.open : []);

  const path = [];
  for (let [node] = root.shown; node && !isKnown && path.length < UNFOLDED; [node] = node.below.shown) {
    path.push(node);
    open.add(`${linesOf(path)}`);
  }

  return {
    has: (key) => open.has(key),
    set: (key, isOpen) => {
      open[isOpen ? "add" : "delete"](key);
      keepInThisTab({ tree: { game, sims, open: [...open] } });
    },
  };
}

/**
 * @param {Branches} branches
 * @param {NodeView[]} path To the node that they start from.
 * @param {Unfolded} open
 * @returns {number[][]}
 */
function shownPaths({ shown }, path, open) {
  return shown.slice(0, open.has(`${linesOf(path)}+`) ? undefined : AT_FIRST).flatMap((node) => {
    const own = [...path, node];
    return [linesOf(own), ...(open.has(`${linesOf(own)}`) ? shownPaths(node.below, own, open) : [])];
  });
}

/**
 * @param {Outline} outline
 * @param {NodeView[]} path To the node that these lines start from.
 * @param {Branches} branches
 * @param {boolean} isMain
 * @returns {HTMLElement[]}
 */
function branches(outline, path, { shown, folded }, isMain) {
  const item = (/** @type {NodeView} */ node) =>
    branch(outline, [...path, node], node, isMain && node === shown[0]);
  const showsAll = `${linesOf(path)}+`;
  const count = outline.open.has(showsAll) ? shown.length : AT_FIRST;
  const rest = shown.slice(count);

  const items = shown.slice(0, count).map(item);
  if (rest.length > 0) {
    const showRest = () => {
      outline.open.set(showsAll, true);
      more.replaceWith(...rest.map(item));
    };
    const more = button(`Show ${counted(rest.length, "more line")}`, showRest, { class: "link more" });
    items.push(more);
  }
  if (folded.lines > 0) {
    items.push(
      note(`${counted(folded.lines, "other line")}: N ${folded.visits}, P ${folded.prior.toFixed(3)}`),
    );
  }
  return items;
}

/**
 * @param {Outline} outline
 * @param {NodeView[]} path
 * @param {NodeView} node The last of the path.
 * @param {boolean} isMain
 * @returns {HTMLElement}
 */
function branch(outline, path, node, isMain) {
  const [line = 0, ...captures] = node.lines;
  const remarks = [captures.length > 0 && counted(captures.length, "capture"), node.proven]
    .filter(Boolean)
    .join(", ");
  const name = html(
    "span",
    { class: "name" },
    sideBadge(node.side),
    html("b", {}, nameOf(outline.view, line)),
    html("small", {}, remarks),
  );
  const figures = [signed(node.value, 2), node.visits, node.prior.toFixed(3), node.exploration.toFixed(3)];

  const summary = html(
    "summary",
    { class: isMain ? "node main-line" : "node" },
    html("span", { class: "what" }, thumbnail(outline.view, path), name),
    ...figures.map((figure) => html("span", {}, figure)),
  );
  summary.addEventListener("click", () => outline.onSelect(path, summary));

  // A node's lines are made only once it is unfolded.
  const details = html("details", { class: node.below.shown.length > 0 ? "" : "leaf" }, summary);
  details.addEventListener(
    "toggle",
    () => details.append(html("div", { class: "below" }, ...branches(outline, path, node.below, isMain))),
    { once: true },
  );
  details.addEventListener("toggle", () => outline.open.set(`${linesOf(path)}`, details.open));
  details.open = outline.open.has(`${linesOf(path)}`);
  return details;
}
