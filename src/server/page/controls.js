// The controls that panels are made of.

import { html } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { Side } from "./types.js" */

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} [attributes]
 */
export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} onChange
 */
export function checkbox(label, checked, onChange) {
  const input = html("input", { type: "checkbox", checked });
  input.addEventListener("change", () => onChange(input.checked));
  return html("label", { class: "check" }, input, label);
}

/**
 * @param {[string | number, string][]} options Each value, with its label.
 * @param {string | number} chosen
 * @param {(value: string) => unknown} [onChange]
 */
export function select(options, chosen, onChange) {
  const choices = options.map(([value, label]) =>
    html("option", { value, selected: `${value}` === `${chosen}` }, label),
  );
  const element = html("select", {}, ...choices);
  element.addEventListener("change", () => onChange?.(element.value));
  return element;
}

/**
 * @param {number} value
 * @param {number} max
 */
export function numberInput(value, max) {
  return html("input", { type: "number", min: 1, max, value, required: true });
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.setAttribute("aria-label", label);
  return html("label", { class: "field" }, html("span", {}, label), control);
}

/**
 * @param {() => unknown} onSubmit
 * @param {...Child} children
 */
export function form(onSubmit, ...children) {
  const element = html("form", {}, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });
  return element;
}

/**
 * @param {string} heading
 * @param {...Child} children
 */
export function card(heading, ...children) {
  return html("section", { class: "card", "aria-label": heading }, html("h2", {}, heading), ...children);
}

/** @param {...Child} children */
export function row(...children) {
  return html("div", { class: "row" }, ...children);
}

/** @param {...Child} children */
export function note(...children) {
  return html("p", { class: "note" }, ...children);
}

/**
 * Says that the engine is at work, for as long as it is.
 * @param {string} text
 */
export function busy(text) {
  return html("span", { "data-busy": text }, text);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const tableRow = (/** @type {"th" | "td"} */ tag, /** @type {Child[]} */ cells) =>
    html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const body = rows.map((cells) => tableRow("td", cells));
  return html("div", { class: "figures" }, html("table", {}, tableRow("th", headings), ...body));
}

/**
 * @param {string} name
 * @param {string} text
 * @param {string} type
 */
export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  // The browser reads it a moment later.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {...Child} children */
export function panel(...children) {
  return html("aside", { class: "panel" }, ...children);
}

/** @param {Side} side */
export function sideBadge(side) {
  return html("span", { class: `side side-${side}` }, side);
}

/**
 * Calls `actions` by key, unless the key is meant for a control or for the board.
 * @param {Record<string, () => unknown>} actions
 * @param {AbortSignal} signal
 */
export function onKeys(actions, signal) {
  const listener = (/** @type {KeyboardEvent} */ event) => {
    const action = actions[event.key];
    const isTaken =
      event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || isTyping(event);

    if (action && !isTaken) {
      event.preventDefault();
      action();
    }
  };
  document.addEventListener("keydown", listener, { signal });
}

/** @param {Event} event */
export function isTyping({ target }) {
  return (
    target instanceof Element &&
    target.closest("input:not([type=checkbox]), select, textarea, dialog") !== null
  );
}
