// What `arena replay --review` adds: a mark on each mistake, and what every legal move was worth.

import { token } from "./cards.js";
import { html, unseen } from "./dom.js";
import { knows } from "./felt.js";

const SIGNED = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
  signDisplay: "exceptZero",
});

export function mistakeBadge({ review }) {
  if (!review?.mistake) return null;
  const loss = SIGNED.format(-review.loss);
  return html("span", { class: "ct-badge ct-mistake" }, unseen("mistake"), `? ${loss}`);
}

export function reviewPanel(play, viewer) {
  const note = (text) => [html("p", {}, html("small", {}, text))];
  if (!play) return note("Step to a move to see what each choice was worth.");
  // The other moves would give the seat's hand away.
  if (!knows(viewer, play.seat)) return note("This seat's choices are hidden.");
  if (!play.review) return note(play.fault ? "The referee made this move." : "The only legal move.");

  const { mistake, loss, error, kind, better, moves } = play.review;
  const verdict = mistake
    ? [html("b", {}, `Loses ${loss.toFixed(1)} ± ${error.toFixed(1)} points`), `: ${kind}`]
    : "No clear mistake";
  const rows = moves.map((move) => {
    const label = isSame(move, play) ? "played" : mistake && isSame(move, better) && "better";
    const haul = move.captured.length ? [html("small", {}, "takes"), move.captured.map(token)] : [];
    return html(
      "li",
      {},
      html("b", {}, SIGNED.format(move.worth)),
      html("span", { class: "ct-tokens" }, token(move.card), haul),
      label && html("span", { class: "ct-badge" }, label),
    );
  });
  return [html("p", {}, verdict), html("ol", {}, rows)];
}

function isSame(one, other) {
  return one.card === other.card && String(one.captured) === String(other.captured);
}
