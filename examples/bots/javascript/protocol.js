// The arena's messages: turns for the bot, or with --engine, questions for rules.js.
const readline = require("node:readline");
const { Sampler, after, cardName, legalMoves, parseCard, points, winner } = require("./rules");

const readCards = (names) => names.map(parseCard);
const writeCards = (cards) => cards.map(cardName);
const readMove = (move) => ({ card: parseCard(move.card), captured: readCards(move.captured) });
const writeMove = (move) => ({ card: cardName(move.card), captured: writeCards(move.captured) });

const readRules = (rules) => ({
  takeAll: rules.take_all,
  figureSums: rules.figure_sums,
  mustCapture: rules.must_capture,
  handSize: rules.hand_size,
  target: rules.target,
});

const readView = (view) => ({
  seat: view.seat,
  dealer: view.dealer,
  score: view.score,
  hand: readCards(view.hand),
  table: readCards(view.table),
  rules: readRules(view.rules),
  plays: view.plays.map((play) => ({ seat: play.seat, ...readMove(play), scopa: play.scopa })),
  legal: view.legal.map(readMove),
});

const readPosition = (position) => ({
  turn: position.turn,
  hands: position.hands.map(readCards),
  table: readCards(position.table),
  piles: position.piles.map(readCards),
  scope: position.scope,
  lastCapturer: position.last_capturer,
});

const writePosition = (position) => ({
  turn: position.turn,
  hands: position.hands.map(writeCards),
  table: writeCards(position.table),
  piles: position.piles.map(writeCards),
  scope: position.scope,
  last_capturer: position.lastCapturer,
});

// Answers a question from `arena check --engine`.
function answer(question) {
  const { ask, hand, table, rules, position, move, piles, scope, score, view } = question;
  switch (ask) {
    case "legal":
      return legalMoves(readCards(hand), readCards(table), readRules(rules)).map(writeMove);
    case "play":
      return writePosition(after(readPosition(position), readMove(move)));
    case "points":
      return points(piles.map(readCards), scope);
    case "winner":
      return winner(score, readRules(rules));
    case "sample":
      return writePosition(new Sampler(readView(view)).sample());
    default:
      return "unsupported";
  }
}

function send(message) {
  console.log(JSON.stringify(message));
}

// Calls play(view, moveMs) for each turn, until stdin ends.
function run(play) {
  const asEngine = process.argv.includes("--engine");
  if (!asEngine) send({ ready: {} });
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const message = JSON.parse(line);
    if (asEngine) {
      send(answer(message));
    } else if (message.turn) {
      const { id, view, move_ms: moveMs } = message.turn;
      send({ reply: { id, ...writeMove(play(readView(view), moveMs)) } });
    }
  });
}

module.exports = { run };
