// What the scrubber shows along its length: where deals begin, and each scopa, fault and mistake.

import { html } from "./dom.js";

export function marksAlong(frames) {
  return frames.flatMap(({ kind, number, play }, index) => {
    const marks = [
      kind === "dealt" && html("span", { class: "ct-mark-deal" }, number),
      play?.scopa && html("span", { class: "ct-mark-scopa" }, "★"),
      play?.fault && html("span", { class: "ct-mark-fault" }, "✕"),
      play?.review?.mistake && html("span", { class: "ct-mark-mistake" }, "?"),
    ].filter(Boolean);
    for (const mark of marks) mark.style.left = `${(100 * index) / (frames.length - 1)}%`;
    return marks;
  });
}
