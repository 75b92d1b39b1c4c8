// Score sheets: one deal item by item, and the match deal by deal.

import { token } from "./cards.js";
import { html } from "./dom.js";
import { emblem } from "./signs.js";
import { SIDES, counted, verdict } from "./words.js";

const ITEMS = {
  carte: ["Carte", (held) => counted(held, "card")],
  denari: ["Denari", (held) => `${held} of 10`],
  settebello: ["Settebello", (held) => (held ? token("7D") : "–")],
  primiera: ["Primiera", (held) => held ?? "lacks a suit"],
  scope: ["Scope", (held) => held || "–"],
};

export function scoringSheet(match, { scoring }, number) {
  const rows = scoring.items.map(({ name, held, points }) => {
    const [title, describe] = ITEMS[name];
    return row(title, [0, 1].map((side) => earned(describe(held[side]), points[side])));
  });
  const totals = [row("This deal", scoring.points), row("Match", scoring.score)];
  return sheet(match, `Deal ${number}`, rows, totals);
}

export function resultSheet(match) {
  const rows = match.deals.map(({ scoring, plays }, index) => {
    const title = `Deal ${index + 1}`;
    if (scoring) return row(title, scoring.points);
    return note(title, `cut short after ${counted(plays.length, "move")}`);
  });
  if (!rows.length) rows.push(note("Deals", "none was played"));
  const title = match.result?.forfeit ? "By forfeit" : "Final score";
  return sheet(match, verdict(match), rows, match.result ? [row(title, match.result.score)] : []);
}

function sheet(match, caption, rows, totals) {
  const heads = match.entrants.map((name, side) => {
    const seats = html("small", {}, emblem(side), SIDES[side]);
    const breakable = name.split(/(?<=\/)/).flatMap((part) => [part, html("wbr", {})]);
    return html("th", { scope: "col" }, html("bdi", {}, breakable), seats);
  });
  return html(
    "div",
    { class: "ct-sheet" },
    html(
      "table",
      {},
      html("caption", {}, caption),
      html("thead", {}, html("tr", {}, html("td", {}), heads)),
      html("tbody", {}, rows),
      html("tfoot", {}, totals),
    ),
  );
}

function row(title, cells) {
  const values = cells.map((cell) => html("td", {}, cell));
  return html("tr", {}, html("th", { scope: "row" }, title), values);
}

function note(title, text) {
  return html("tr", {}, html("th", { scope: "row" }, title), html("td", { colspan: 2 }, text));
}

function earned(held, points) {
  return [held, " ", points > 0 && html("span", { class: "ct-badge ct-good" }, `+${points}`)];
}
