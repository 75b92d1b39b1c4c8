// The rules of Scopone Scientifico, under every switch.
//
// A card is its index in deck order, from 0 (AD) to 39 (KB), and a set of cards is an array.
// A move is {card, captured}. Rules are {takeAll, figureSums, mustCapture, handSize, target}.
// Seats are 0 to 3, and a seat's side is seat % 2.

const DECK = Array.from({ length: 40 }, (_, card) => card);
const NAMES = DECK.map((card) => "A234567JQK"[card >> 2] + "DCSB"[card % 4]);
const SETTEBELLO = NAMES.indexOf("7D");
const PRIMIERA_BY_VALUE = [0, 16, 12, 13, 14, 15, 18, 21, 10, 10, 10];

const cardName = (card) => NAMES[card];
const parseCard = (name) => NAMES.indexOf(name);
const value = (card) => (card >> 2) + 1;
const isDenaro = (card) => card % 4 === 0;
const without = (cards, removed) => cards.filter((card) => !removed.includes(card));
const inDeckOrder = (cards) => [...cards].sort((a, b) => a - b);

// Every set of cards from index `from` on whose values add up to `total`.
function sums(total, cards, from = 0) {
  const found = [];
  for (let i = from; i < cards.length; i++) {
    const left = total - value(cards[i]);
    if (left === 0) found.push([cards[i]]);
    if (left > 0) for (const rest of sums(left, cards, i + 1)) found.push([cards[i], ...rest]);
  }
  return found;
}

// More cards win, then more denari, then the first card in which the two differ.
function beats(one, other) {
  const lead =
    one.length - other.length || one.filter(isDenaro).length - other.filter(isDenaro).length;
  if (lead !== 0) return lead > 0;
  return Math.min(...without(one, other)) < Math.min(...without(other, one));
}

// The best union of sets that share no card.
function bestUnion(sets) {
  let best = [];
  sets.forEach((set, i) => {
    const separate = sets.slice(i + 1).filter((other) => !other.some((card) => set.includes(card)));
    const taken = [...set, ...bestUnion(separate)];
    if (beats(taken, best)) best = taken;
  });
  return best;
}

// Each set of table cards that `card` may take. With none, it would stay on the table.
function captures(card, table, rules) {
  // A shortcut for most cards: bit `t` is on if some of the table adds up to `t`.
  const totals = table.reduce((bits, other) => bits | (bits << value(other)), 1);
  if ((totals & (1 << value(card))) === 0) return [];
  const equals = table.filter((other) => value(other) === value(card));
  if (equals.length > 0 && !rules.takeAll) return equals.map((equal) => [equal]);
  const takesSums = value(card) <= 7 || rules.figureSums;
  const found = takesSums ? sums(value(card), without(table, equals)) : [];
  if (!rules.takeAll) return found;
  if (equals.length === 0 && found.length === 0) return [];
  return [inDeckOrder([...equals, ...bestUnion(found)])];
}

function legalMoves(hand, table, rules) {
  const moves = [];
  for (const card of hand) {
    const choices = captures(card, table, rules);
    if (choices.length === 0) moves.push({ card, captured: [] });
    for (const captured of choices) moves.push({ card, captured });
  }
  const capturing = rules.mustCapture ? moves.filter((move) => move.captured.length > 0) : [];
  return capturing.length > 0 ? capturing : moves;
}

// A position is a deal with every hand showing:
// {turn, hands, table, piles, scope, lastCapturer}. `lastCapturer` is a seat, or null.
const isOver = (position) => position.hands[position.turn].length === 0;

// The position after a legal move. The one given is not changed.
function after(position, { card, captured }) {
  const { turn, hands, table, piles, scope, lastCapturer } = position;
  const next = {
    turn: (turn + 1) % 4,
    hands: hands.map((hand, seat) => (seat === turn ? without(hand, [card]) : hand)),
    table: captured.length > 0 ? without(table, captured) : [...table, card],
    piles: [...piles],
    scope: [...scope],
    lastCapturer: captured.length > 0 ? turn : lastCapturer,
  };
  if (captured.length > 0) next.piles[turn % 2] = [...piles[turn % 2], card, ...captured];
  if (isOver(next)) {
    const side = next.lastCapturer % 2;
    next.piles[side] = [...next.piles[side], ...next.table];
    next.table = [];
  } else if (next.table.length === 0) {
    next.scope[turn % 2]++;
  }
  return next;
}

// The sum of the pile's best card in each suit, or 0 if it lacks a suit.
function primiera(pile) {
  const best = [0, 0, 0, 0];
  for (const card of pile) {
    best[card % 4] = Math.max(best[card % 4], PRIMIERA_BY_VALUE[value(card)]);
  }
  return best.includes(0) ? 0 : best.reduce((total, each) => total + each);
}

// Each side's points for a deal: carte, denari, settebello, primiera and scope.
function points(piles, scope) {
  const items = piles.map((pile) => [
    pile.length,
    pile.filter(isDenaro).length,
    Number(pile.includes(SETTEBELLO)),
    primiera(pile),
  ]);
  return items.map((ours, side) => {
    return scope[side] + ours.filter((item, i) => item > items[1 - side][i]).length;
  });
}

// The side that has won with this score after a deal, or null if play goes on.
function winner([first, second], rules) {
  if (first === second || Math.max(first, second) < rules.target) return null;
  return first > second ? 0 : 1;
}

// Deals the cards that a view hides. Every deal that fits the view is equally likely.
class Sampler {
  #known; // The position, with the other three hands empty.
  #unseen;
  #sizes; // How many unseen cards each seat holds.
  #ruledOut = [[], [], [], []];
  #counts = new Map();

  constructor({ seat, hand, table, plays, rules }) {
    const hands = [0, 1, 2, 3].map((each) => (each === seat ? hand : []));
    const known = { turn: seat, hands, table, piles: [[], []], scope: [0, 0], lastCapturer: null };
    this.#sizes = hands.map((_, each) => (each === seat ? 0 : rules.handSize));
    for (const play of plays) {
      if (play.seat !== seat) this.#sizes[play.seat]--;
      if (play.captured.length === 0) continue;
      known.piles[play.seat % 2].push(play.card, ...play.captured);
      known.scope[play.seat % 2] += Number(play.scopa);
      known.lastCapturer = play.seat;
    }
    this.#known = known;
    this.#unseen = without(DECK, [...hand, ...table, ...known.piles.flat()]);
    if (rules.mustCapture) this.#ruleOutCaptures(table, plays, rules);
  }

  // A position that the seat might be in.
  sample() {
    const hands = this.#known.hands.map((hand) => [...hand]);
    const sizes = [...this.#sizes];
    for (const card of this.#unseen) {
      const weights = this.#weights(sizes);
      let drawn = Math.floor(Math.random() * weights.reduce((total, each) => total + each));
      const seat = weights.findIndex((weight) => (drawn -= weight) < 0);
      hands[seat].push(card);
      sizes[seat]--;
    }
    return { ...this.#known, hands };
  }

  // A seat that had to capture, and didn't, holds no card that could have.
  #ruleOutCaptures(table, plays, rules) {
    for (const { seat, card, captured } of [...plays].reverse()) {
      table = [...without(table, [card]), ...captured];
      if (captured.length > 0) continue;
      const able = this.#unseen.filter((each) => captures(each, table, rules).length > 0);
      this.#ruledOut[seat].push(...able);
    }
  }

  // With `sizes` cards still to deal: for each seat, the deals in which it gets the next card.
  #weights(sizes) {
    const key = sizes.reduce((digits, size) => digits * 11 + size);
    if (!this.#counts.has(key)) {
      const left = sizes.reduce((total, size) => total + size);
      const card = this.#unseen.at(-left);
      const weights = sizes.map((size, seat) => {
        if (size === 0 || this.#ruledOut[seat].includes(card)) return 0;
        if (left === 1) return 1;
        const rest = sizes.map((each, other) => (other === seat ? each - 1 : each));
        return this.#weights(rest).reduce((total, each) => total + each);
      });
      this.#counts.set(key, weights);
    }
    return this.#counts.get(key);
  }
}

module.exports = {
  SETTEBELLO,
  Sampler,
  after,
  captures,
  cardName,
  isDenaro,
  isOver,
  legalMoves,
  parseCard,
  points,
  primiera,
  value,
  winner,
};
