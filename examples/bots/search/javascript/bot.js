// A Monte Carlo bot. Edit `play`. Print with console.error: stdout carries the protocol.
const { run } = require("./protocol");
const rules = require("./rules");

// The rest of a move's time is a reserve against a busy machine.
const THINKING_SHARE = 0.6;
const SCOPA_WORTH = 20;

// Tries every legal move on the same sampled deals, and returns the one that leads by most.
function play(view, moveMs) {
  if (view.legal.length === 1) return view.legal[0];
  const deadline = performance.now() + THINKING_SHARE * moveMs;
  const sampler = new rules.Sampler(view);
  const side = view.seat % 2;
  const leads = view.legal.map(() => 0);
  do {
    const position = sampler.sample();
    view.legal.forEach((move, i) => {
      const points = playOut(rules.after(position, move), view.rules);
      leads[i] += points[side] - points[1 - side];
    });
  } while (performance.now() < deadline);
  return view.legal[leads.indexOf(Math.max(...leads))];
}

// Each side's points if every seat plays greedily from here on.
function playOut(position, switches) {
  while (!rules.isOver(position)) {
    const legal = rules.legalMoves(position.hands[position.turn], position.table, switches);
    // The fraction breaks ties at random.
    const gains = legal.map((move) => gain(move, position, switches) + Math.random());
    position = rules.after(position, legal[gains.indexOf(Math.max(...gains))]);
  }
  return rules.points(position.piles, position.scope);
}

// What a move wins or lays down, less a scopa if the next seat holds the total that it leaves.
function gain({ card, captured }, { turn, hands, table }, switches) {
  const takes = captured.length > 0;
  const won = takes ? worth(card) + sum(captured, worth) : -worth(card);
  const total = sum(table, rules.value) + (takes ? -sum(captured, rules.value) : rules.value(card));
  if (total === 0) return won + SCOPA_WORTH;
  const inReach = total <= 7 || switches.figureSums;
  const swept = inReach && hands[(turn + 1) % 4].some((held) => rules.value(held) === total);
  return swept ? won - SCOPA_WORTH : won;
}

// Every card counts; denari and sevens count more, and the settebello most.
function worth(card) {
  if (card === rules.SETTEBELLO) return 10;
  return 1 + (rules.isDenaro(card) ? 1 : 0) + (rules.value(card) === 7 ? 2 : 0);
}

function sum(cards, measure) {
  return cards.reduce((total, card) => total + measure(card), 0);
}

run(play);
