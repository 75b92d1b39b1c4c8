// What the table says, on the page and to a screen reader.

export const SEATS = ["South", "East", "North", "West"];
export const SIDES = ["North–South", "East–West"];

const RANKS = { A: "asso", J: "fante", Q: "cavallo", K: "re" };
const SUITS = { D: "denari", C: "coppe", S: "spade", B: "bastoni" };
const FAULTS = {
  timeout: "ran out of time",
  illegal: "chose an illegal move",
  crash: "crashed",
  absent: "was absent",
};
const list = new Intl.ListFormat("en-GB");

export function rankName(rank) {
  return RANKS[rank] ?? rank;
}

export function cardName(card) {
  return card === "7D" ? "settebello" : `${rankName(card[0])} of ${SUITS[card[1]]}`;
}

export function counted(count, one, many = `${one}s`) {
  return `${count} ${count === 1 ? one : many}`;
}

export function duration(ms) {
  if (ms >= 1000) return `${(ms / 1000).toFixed(2)} s`;
  return ms < 0.1 ? "<0.1 ms" : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

/** Where a frame is in the match. */
export function place(frame) {
  if (frame.kind === "end") return "Result";
  if (frame.kind === "waiting") return "Not yet dealt";
  const within = { dealt: "as dealt", play: `move ${frame.move}`, scoring: "score" };
  return `Deal ${frame.number}, ${within[frame.kind]}`;
}

/** What has just happened. */
export function story(match, frame) {
  switch (frame.kind) {
    case "waiting":
      return "The bots are taking their seats.";
    case "dealt":
      return dealStory(frame);
    case "play":
      return playStory(frame.play);
    case "scoring":
      return scoringStory(frame.deal.scoring);
    default:
      return verdict(match);
  }
}

export function verdict({ result, entrants }) {
  if (!result) return "The match was interrupted, and does not count.";
  const { score, winner, forfeit } = result;
  if (winner === null) return "Both sides forfeit, so nobody wins.";
  const margin = `${score[winner]}–${score[1 - winner]}`;
  return `${entrants[winner]} wins ${margin}${forfeit ? " by forfeit" : ""}.`;
}

function dealStory({ deal, turn }) {
  return `${SEATS[deal.dealer]} deals, and ${SEATS[turn]} leads.`;
}

function playStory({ seat, card, captured, scopa, fault }) {
  const who = fault ? `${SEATS[seat]} ${FAULTS[fault]}, so the referee` : SEATS[seat];
  if (!captured.length) return `${who} lays down ${named([card])}.`;
  return `${who} takes ${named(captured)} with ${named([card])}.${scopa ? " Scopa!" : ""}`;
}

function scoringStory({ points, leftovers }) {
  const side = leftovers.findIndex((cards) => cards.length);
  const scored = `${SIDES[0]} score ${points[0]}, ${SIDES[1]} ${points[1]}.`;
  if (side < 0) return scored;
  return `${SIDES[side]} captured last, and get ${named(leftovers[side])}. ${scored}`;
}

function named(cards) {
  return list.format(cards.map((card) => `the ${cardName(card)}`));
}
