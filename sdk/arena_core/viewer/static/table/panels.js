// Beside the felt: the score, and what each side has taken in this deal.

import { inDeckOrder, token } from "./cards.js";
import { html } from "./dom.js";
import { emblem } from "./signs.js";
import { SIDES, counted } from "./words.js";

export function scoreboard(match, frame) {
  return match.entrants.map((name, side) =>
    html(
      "div",
      { class: "ct-side" },
      html("bdi", { title: name }, name),
      html("small", {}, emblem(side), SIDES[side]),
      html(
        "span",
        { class: "ct-points" },
        html("strong", {}, frame.score[side]),
        html("small", { title: `The target is ${match.target}` }, `/${match.target}`),
      ),
    ),
  );
}

export function piles(frame) {
  return frame.piles.map((pile, side) => {
    const denari = pile.filter((card) => card.endsWith("D")).length;
    const counts = [
      counted(pile.length, "card"),
      counted(denari, "denaro", "denari"),
      counted(frame.scope[side], "scopa", "scope"),
    ];
    const summary = html("small", {}, counts.join(" · "));
    return html(
      "div",
      { class: "ct-pile" },
      html("p", {}, emblem(side), html("b", {}, SIDES[side]), summary),
      html("div", { class: "ct-tokens" }, inDeckOrder(pile).map(token)),
    );
  });
}
