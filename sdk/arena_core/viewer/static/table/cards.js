// Lays out each card from the drawings in deck.svg. A card is named as in the log: "7D".

import { html, svg } from "./dom.js";
import { cardName, rankName } from "./words.js";

const SETTEBELLO = "7D";
const FIGURES = "JQK";
const VIEW_BOX = "0 0 100 156";

// For each rank: the pips' scale, the distance between rows, and how many pips are in each row.
const ROUND_PIPS = {
  A: [1.85, 0, [1]],
  2: [1.05, 50, [1, 1]],
  3: [1, 42, [1, 2]],
  4: [0.98, 44, [2, 2]],
  5: [0.78, 29, [2, 1, 2]],
  6: [0.72, 31, [2, 2, 2]],
  7: [0.7, 29, [2, 3, 2]],
};
const LONG_PIPS = {
  A: [2, 0, [1]],
  2: [1.45, 0, [2]],
  3: [1.15, 0, [3]],
  4: [0.76, 49, [2, 2]],
  5: [0.78, 48, [2, 3]],
  6: [0.76, 49, [3, 3]],
  7: [0.78, 47, [3, 4]],
};

export function face(card) {
  const [rank, suit] = card;
  const special = card === SETTEBELLO;
  return svg(
    "svg",
    {
      class: `ct-card ct-suit-${suit}${special ? " ct-settebello" : ""}`,
      viewBox: VIEW_BOX,
      role: "img",
      "aria-label": cardName(card),
      "data-card": card,
    },
    svg("rect", { class: "ct-paper", x: 0.5, y: 0.5, width: 99, height: 155, rx: 9 }),
    special && settebelloMarks(),
    FIGURES.includes(rank) ? figure(rank, suit) : pips(rank, suit),
    svg("text", { class: "ct-rank", x: 7, y: 31 }, rank),
    svg("text", { class: "ct-rank ct-foot", x: 93, y: 148 }, rank),
  );
}

export function back() {
  const attributes = { class: "ct-card", viewBox: VIEW_BOX, "aria-hidden": "true" };
  return svg("svg", attributes, svg("use", { href: "#card-back" }));
}

/** A card at the size of a word: its rank and one pip. */
export function token(card) {
  const [rank, suit] = card;
  return html(
    "span",
    {
      class: `ct-token ct-suit-${suit}${card === SETTEBELLO ? " ct-settebello" : ""}`,
      role: "img",
      "aria-label": cardName(card),
    },
    rank,
    svg("svg", { viewBox: "-21 -26 42 52" }, pip(suit, 0, 0, isLong(suit) ? 0.95 : 1)),
  );
}

/** A row of cards that overlap as much as they must. */
export function fan(cards, label) {
  const slots = cards.map((card) => html("span", {}, card));
  return html("div", { class: "ct-fan", role: "group", "aria-label": label }, slots);
}

export function inDeckOrder(cards) {
  const place = ([rank, suit]) => "A234567JQK".indexOf(rank) * 4 + "DCSB".indexOf(suit);
  return [...cards].sort((a, b) => place(a) - place(b));
}

function pips(rank, suit) {
  const [scale, rise, rows] = (isLong(suit) ? LONG_PIPS : ROUND_PIPS)[rank];
  const widest = Math.max(...rows);
  const step = rank === "5" && !isLong(suit) ? 50 : 86 / widest;
  return rows.flatMap((count, row) =>
    Array.from({ length: count }, (_, column) => {
      const x = 50 + (column - (count - 1) / 2) * step;
      return pip(suit, x, 80 + (row - (rows.length - 1) / 2) * rise, scale);
    }),
  );
}

function figure(rank, suit) {
  return [
    svg("use", { href: `#figure-${rank}`, class: "ct-robe", y: 2 }),
    isLong(suit) ? pip(suit, 82, 33, 0.95) : pip(suit, 76, 23, 0.88),
    svg("text", { class: "ct-title", x: 8, y: 146 }, rankName(rank).toUpperCase()),
  ];
}

function settebelloMarks() {
  return [
    svg("use", { href: "#star", class: "ct-star", x: 80, y: 20 }),
    svg("use", { href: "#star", class: "ct-star", x: 20, y: 139 }),
  ];
}

function pip(suit, x, y, scale) {
  return svg("use", { href: `#suit-${suit}`, transform: `translate(${x} ${y}) scale(${scale})` });
}

function isLong(suit) {
  return suit === "S" || suit === "B";
}
