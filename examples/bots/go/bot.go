// A Scopone bot. Edit play. Print with the log package: stdout carries the protocol.
package main

import "time"

// play returns one of view.Legal, within the time allowed.
func play(view View, allowed time.Duration) Move {
	best := view.Legal[0]
	for _, move := range view.Legal {
		if gain(move, view) > gain(best, view) {
			best = move
		}
	}
	return best
}

// gain is what a move wins, or else what it leaves for the others to take.
func gain(move Move, view View) int {
	if move.Captured == 0 {
		return -worth(move.Card)
	}
	total := worth(move.Card)
	for _, card := range move.Captured.List() {
		total += worth(card)
	}
	if move.Captured == view.Table {
		total += 10 // A scopa.
	}
	return total
}

// worth counts every card; denari and sevens count more, and the settebello most.
func worth(card Card) int {
	switch {
	case card == Settebello:
		return 10
	case card.Value() == 7:
		return 3
	case Denari.Has(card):
		return 2
	}
	return 1
}
