// How to read a file whose content cannot decide. The server's messages name these fields by their labels.

import { field, row, select } from "../controls.js";
import { html } from "../dom.js";

export function readingChoices() {
  const size = html("input", { placeholder: "5x5", size: 5 });
  const mover = choice("A", "B");
  const numbering = choice("dotzero", "openspiel");
  const dbl = choice("ksquares", "dabble");

  const element = html(
    "details",
    { class: "detail" },
    html("summary", {}, "If the file leaves something open"),
    row(field("Board size", size), field("Side to move", mover)),
    row(field("Numbering", numbering), field("Program of a .dbl file", dbl)),
  );

  function chosen() {
    const given = Object.entries({ size, mover, numbering, dbl }).filter(([, control]) => control.value);
    return Object.fromEntries(given.map(([name, control]) => [name, control.value]));
  }
  return { element, chosen };
}

/** @param {...string} values */
function choice(...values) {
  return select(
    ["", ...values].map((value) => [value, value || "as the file says"]),
    "",
  );
}
