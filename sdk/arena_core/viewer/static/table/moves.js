// The list of a deal's moves.

import { token } from "./cards.js";
import { html } from "./dom.js";
import { knows } from "./felt.js";
import { mistakeBadge } from "./review.js";
import { badges, emblem } from "./signs.js";
import { SEATS, duration } from "./words.js";

/** `linkTo` gives the address of a move by its number; without it the rows are not links. */
export function showMoves(list, frame, viewer, linkTo) {
  const hadFocus = list.contains(document.activeElement);
  const rows = (frame.deal?.plays ?? []).map((play, index) => {
    const move = index + 1;
    const ahead = move > frame.move;
    const latest = move === Math.max(frame.move, 1);
    return html(
      linkTo ? "a" : "div",
      {
        class: "ct-move",
        href: linkTo?.(move),
        // The list is one stop for Tab, and the arrow keys move through it.
        tabindex: linkTo && (latest ? 0 : -1),
        "aria-current": play === frame.play && "step",
        "data-ahead": ahead,
      },
      html("small", {}, move),
      html("span", { class: "ct-mover" }, emblem(play.seat % 2), SEATS[play.seat]),
      // Moves to come would give away the hands that a seat's view hides.
      !(ahead && viewer !== null) && details(play, viewer),
    );
  });
  list.replaceChildren(...rows.map((row) => html("li", {}, row)));

  const current = rows[Math.max(frame.move - 1, 0)];
  if (!current) return;
  list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
  if (hadFocus) current.focus({ preventScroll: true });
}

function details(play, viewer) {
  const { seat, card, captured, ms } = play;
  const haul = captured.length ? [html("small", {}, "takes"), ...captured.map(token)] : [];
  const mistake = knows(viewer, seat) && mistakeBadge(play);
  return [
    html("span", { class: "ct-tokens" }, token(card), haul, badges(play), mistake),
    ms !== undefined && knows(viewer, seat) && html("small", { class: "ct-time" }, duration(ms)),
  ];
}
