// The felt: four seats, the cards on the table, and the play that has just been made.

import { back, face, fan } from "./cards.js";
import { html, unseen } from "./dom.js";
import { scoringSheet, resultSheet } from "./sheets.js";
import { badges, emblem } from "./signs.js";
import { SEATS, counted, duration } from "./words.js";

/** `viewer` is the seat whose view this is, or null for all that the data holds. */
export function felt(match, frame, viewer) {
  if (frame.kind === "end") return [resultSheet(match)];
  if (frame.kind === "scoring") return [scoringSheet(match, frame.deal, frame.number)];
  return [
    ...SEATS.map((_, number) => seat(match, frame, number, viewer)),
    html("div", { class: "ct-centre" }, table(frame), trick(frame.play, viewer)),
    ...frame.piles.map(stack),
  ];
}

export function knows(viewer, seat) {
  return viewer === null || viewer === seat;
}

function seat(match, frame, number, viewer) {
  const hand = frame.hands[number];
  const open = knows(viewer, number) && !hand.includes(null);
  const toPlay = frame.turn === number;
  const button = { class: "ct-dealer", role: "img", "aria-label": "dealer", title: "Dealer" };
  const plate = html(
    "div",
    { class: "ct-plate" },
    emblem(number % 2),
    html("b", {}, SEATS[number]),
    html("bdi", { title: match.seats[number] }, match.seats[number] ?? ""),
    frame.deal?.dealer === number && html("span", button, "D"),
    toPlay && unseen("to play"),
  );
  const cards = hand.map((card) => (open ? face(card) : back()));
  return html(
    "div",
    { class: "ct-seat", "data-seat": number, "data-to-play": toPlay },
    plate,
    fan(cards, `${SEATS[number]}’s hand, ${counted(hand.length, open ? "card" : "hidden card")}`),
  );
}

function table({ table: lying, play }) {
  const cards = lying.map(face);
  cards[lying.indexOf(play?.card)]?.classList.add("ct-played");
  return html(
    "div",
    {
      class: "ct-table",
      role: "group",
      "aria-label": `On the table, ${counted(lying.length, "card")}`,
      "data-crowd": lying.length > 12 ? "packed" : lying.length > 4 && "busy",
    },
    cards,
    play?.scopa && html("strong", { class: "ct-scopa" }, "Scopa!"),
  );
}

function trick(play, viewer) {
  if (!play) return html("div", { class: "ct-trick" });
  const { seat, card, captured, ms } = play;
  const timed = ms !== undefined && knows(viewer, seat);
  const caption = html(
    "div",
    { class: "ct-caption" },
    html("b", {}, `${SEATS[seat]} ${captured.length ? "captures" : "lays down"}`),
    timed && html("span", {}, duration(ms)),
    badges({ fault: play.fault }),
  );
  if (!captured.length) return html("div", { class: "ct-trick" }, caption);
  const played = face(card);
  played.classList.add("ct-played");
  const arrow = html("span", { class: "ct-arrow", "aria-hidden": "true" });
  const taken = fan(captured.map(face), "Captured");
  const haul = html("div", { class: "ct-haul" }, played, arrow, taken);
  return html("div", { class: "ct-trick" }, caption, haul);
}

// Only a picture: the panel of piles says the same in words.
function stack(pile, side) {
  return html(
    "div",
    { class: "ct-stack", "data-side": side, "aria-hidden": "true" },
    html("div", {}, pile.length > 0 && back()),
    html("span", {}, emblem(side), pile.length),
  );
}
