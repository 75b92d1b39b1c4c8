// A Scopone bot. Edit `play`. Print with console.error: stdout carries the protocol.
const { run } = require("./protocol");
const { SETTEBELLO, isDenaro, value } = require("./rules");

// Returns one of view.legal, within moveMs. A move is {card, captured}: see rules.js.
function play(view, moveMs) {
  return view.legal.reduce((best, move) => (gain(move, view) > gain(best, view) ? move : best));
}

// What a move wins, or else what it leaves for the others to take.
function gain({ card, captured }, view) {
  if (captured.length === 0) return -worth(card);
  const scopa = captured.length === view.table.length ? 10 : 0;
  return captured.reduce((total, taken) => total + worth(taken), worth(card) + scopa);
}

// Every card counts; denari and sevens count more, and the settebello most.
function worth(card) {
  if (card === SETTEBELLO) return 10;
  return 1 + (isDenaro(card) ? 1 : 0) + (value(card) === 7 ? 2 : 0);
}

run(play);
