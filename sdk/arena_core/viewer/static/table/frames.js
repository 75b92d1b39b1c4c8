// A match as a list of still pictures. Cards only go where the data says that they went.

/**
 * Each deal gives a "dealt" frame, a "play" frame for each move and, if it was played out, a
 * "scoring". A match that is over closes with an "end". A card that nobody may see is null.
 */
export function framesOf(match) {
  const frames = match.deals.flatMap((deal, index) => dealFrames(match, deal, index + 1));
  const last = frames.at(-1) ?? WAITING;
  if (match.result || match.over) {
    const score = match.result?.score ?? last.score;
    frames.push({ ...last, kind: "end", play: null, turn: null, score });
  }
  return frames.length ? frames : [WAITING];
}

export const WAITING = {
  kind: "waiting",
  deal: null,
  number: 0,
  move: 0,
  play: null,
  turn: null,
  hands: [[], [], [], []],
  table: [],
  piles: [[], []],
  scope: [0, 0],
  score: [0, 0],
};

function dealFrames(match, deal, number) {
  const turnAfter = (move) => deal.plays[move]?.seat ?? deal.turn;
  const hands = deal.hands ?? Array(4).fill(Array(match.hand_size).fill(null));
  const { table, score, scoring } = deal;
  const frames = [
    { ...WAITING, kind: "dealt", deal, number, hands, table, score, turn: turnAfter(0) },
  ];
  for (const play of deal.plays) {
    frames.push({ ...after(frames.at(-1), play), turn: turnAfter(frames.length) });
  }
  if (scoring) {
    const { piles, score } = scoring;
    frames.push({ ...frames.at(-1), kind: "scoring", play: null, table: [], piles, score });
  }
  return frames;
}

function after(frame, play) {
  const { seat, card, captured, scopa } = play;
  const side = seat % 2;
  const hand = frame.hands[seat];
  const rest = hand.includes(card) ? hand.filter((held) => held !== card) : hand.slice(1);
  const taken = captured.length ? [card, ...captured] : [];
  return {
    ...frame,
    kind: "play",
    move: frame.move + 1,
    play,
    hands: frame.hands.with(seat, rest),
    table: [...frame.table, card].filter((lying) => !taken.includes(lying)),
    piles: frame.piles.with(side, [...frame.piles[side], ...taken]),
    scope: frame.scope.with(side, frame.scope[side] + Number(scopa)),
  };
}
