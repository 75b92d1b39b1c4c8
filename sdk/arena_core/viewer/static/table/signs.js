// Small marks that say with a shape or a word whatever they say with a colour.

import { html } from "./dom.js";

/** A disc for side 0 and a diamond for side 1. */
export function emblem(side) {
  return html("span", { class: "ct-emblem", "data-side": side, "aria-hidden": "true" });
}

export function badges({ scopa, fault }) {
  const marks = [];
  if (scopa) marks.push(html("span", { class: "ct-badge ct-good" }, "★ scopa"));
  if (fault) marks.push(html("span", { class: "ct-badge ct-bad" }, `✕ ${fault}`));
  return marks;
}
