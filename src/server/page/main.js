// Opens the screen that the address names.

import { addressOf, readAddress, reopen, showLinks, takeAddress } from "./address.js";
import { ask } from "./api.js";
import { select } from "./controls.js";
import { html } from "./dom.js";
import { clearNotice, showFailures } from "./notice.js";
import { acceptFiles, takeUp } from "./parts/open.js";
import { analyse } from "./screens/analyse.js";
import { edit } from "./screens/edit.js";
import { games } from "./screens/games.js";
import { learn } from "./screens/learn.js";
import { play } from "./screens/play.js";
import { practise } from "./screens/practise.js";
import { review } from "./screens/review.js";
import { runs } from "./screens/runs.js";
import { tree } from "./screens/tree.js";
import { kept, store } from "./storage.js";
import { restartable } from "./tasks.js";
import { HAS_RUNS } from "./transport.js";

/** @import { Setup } from "./types.js" */

const SCREENS = new Map(Object.entries({ play, learn, analyse, edit, review, games, practise, tree, runs }));
const whileOpen = new AbortController().signal;
const nextScreen = restartable(whileOpen);
const notation = select(
  [
    ["dots", "a1-b1"],
    ["golem", "Golem b1"],
  ],
  "dots",
  (chosen) => {
    store({ notation: chosen === "golem" ? chosen : "dots" });
    reopen();
  },
);

/** @param {Setup} setup */
function firstAddress({ files: [file], runs }) {
  const [game] = file?.games ?? [];
  if (game) return addressOf("analyse", takeUp(game));
  return addressOf(runs.length > 0 ? "runs" : "play", {});
}

/** @param {Setup} setup */
function openScreen(setup) {
  if (!SCREENS.has(readAddress().screen)) history.replaceState(null, "", firstAddress(setup));
  const { screen, params } = readAddress();
  const signal = nextScreen();
  takeAddress();
  notation.value = kept().notation ?? "dots";

  for (const link of document.querySelectorAll("nav a")) {
    const isOpen = link.getAttribute("data-screen") === (screen === "edit" ? "analyse" : screen);
    link.setAttribute("aria-current", isOpen ? "page" : "false");
    if (isOpen) document.title = `${link.textContent} · dotzero`;
  }

  const root = html("main", { class: screen, tabindex: -1 });
  document.querySelector("main")?.replaceWith(root);
  root.focus({ preventScroll: true });
  clearNotice();
  SCREENS.get(screen)?.({ root, params, setup, signal });
}

function offerThemes() {
  const page = document.documentElement;
  page.dataset.theme = kept().theme ?? "";

  document.querySelector("#theme")?.addEventListener("click", () => {
    const isDark = page.dataset.theme
      ? page.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    const theme = isDark ? "light" : "dark";
    page.dataset.theme = theme;
    store({ theme });
  });
}

if (!HAS_RUNS) {
  SCREENS.delete("runs");
  document.querySelector("nav a[data-screen=runs]")?.remove();
}
offerThemes();
showLinks();
showFailures();
Object.assign(notation, { ariaLabel: "Notation", title: "Notation: by two dots, or as on Little Golem" });
document.querySelector("#open")?.before(notation);

ask("setup", null, whileOpen).then((setup) => {
  acceptFiles(setup);
  addEventListener("hashchange", () => openScreen(setup));
  openScreen(setup);
});
