// A match in progress. Each event is a whole snapshot, so one missed or repeated does no harm.

import { draw } from "./board.js";
import { partsOf, setText } from "./dom.js";
import { listen } from "./events.js";
import { WAITING, framesOf } from "./frames.js";
import { scoringSheet } from "./sheets.js";
import { verdict } from "./words.js";

/** Returns the function that stops it. `onEnd` is called when the pairing has ended. */
export function startLive(root, onEnd) {
  const parts = partsOf(root);
  let latest = null;
  let shown = { id: null, length: 0 };
  let connection = "Connecting…";
  let paused = false;

  function render() {
    setText(parts.signal, paused ? "Paused" : connection);
    parts.signal.toggleAttribute("data-on-air", !paused && connection === "Live");
    parts.freeze.textContent = paused ? "Resume" : "Pause";
    if (paused || !latest) return;
    const frames = framesOf(latest);
    const sameMatch = latest.id === shown.id;
    const stepped = sameMatch && frames.length === shown.length + 1;
    draw(parts, latest, frames.at(-1), { stepped });
    setText(parts.label, `Board ${latest.board + 1}, match ${latest.half + 1}`);
    parts.recap.replaceChildren(...recap(latest, frames.at(-1)));
    setText(parts.announcer, headline(latest, frames.at(-1)));
    shown = { id: latest.id, length: frames.length };
  }

  function report(state) {
    connection = state;
    render();
  }

  parts.freeze.addEventListener("click", () => {
    paused = !paused;
    render();
  });
  draw(parts, { entrants: [], seats: [] }, WAITING);
  return listen(root.dataset.live, {
    open: () => report("Live"),
    error: () => report("Reconnecting…"),
    match(snapshot) {
      latest = snapshot;
      render();
    },
    end({ url }) {
      paused = false;
      parts.freeze.hidden = true;
      parts.results.href = url;
      parts.results.hidden = false;
      if (!latest) parts.story.replaceChildren();
      report("This pairing has ended.");
      onEnd?.();
    },
  });
}

/** Bots don't wait while a deal's score is read, so it stays up beside the next deal. */
function recap(match, frame) {
  const index = match.deals.findLastIndex((deal) => deal.scoring);
  if (index < 0 || frame.kind === "scoring") return [];
  return [scoringSheet(match, match.deals[index], index + 1)];
}

/** Moves come faster than speech, so a screen reader is told only the score. */
function headline(match, { kind, score }) {
  if (kind === "end") return verdict(match);
  return match.entrants.map((name, side) => `${name} ${score[side]}`).join(", ");
}
