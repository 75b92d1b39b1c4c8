// A Monte Carlo bot. Edit play. Print with the log package: stdout carries the protocol.
package main

import "time"

const (
	thinkingShare = 0.6 // The rest of a move's time is a reserve against a busy machine.
	scopaWorth    = 20
)

// play tries every legal move on the same sampled deals, and returns the one that leads by most.
func play(view View, allowed time.Duration) Move {
	if len(view.Legal) == 1 {
		return view.Legal[0]
	}
	deadline := time.Now().Add(time.Duration(thinkingShare * float64(allowed)))
	sampler := NewSampler(view)
	side := view.Seat % 2
	leads := make([]int, len(view.Legal))
	for {
		position := sampler.Sample(random)
		for i, move := range view.Legal {
			won := playOut(position.After(move), view.Rules)
			leads[i] += won[side] - won[1-side]
		}
		if time.Now().After(deadline) {
			return best(view.Legal, func(i int) float64 { return float64(leads[i]) })
		}
	}
}

// playOut is each side's points if every seat plays greedily from here on.
func playOut(position Position, rules Rules) [2]int {
	for !position.IsOver() {
		legal := rules.LegalMoves(position.Hands[position.Turn], position.Table)
		position = position.After(best(legal, func(i int) float64 {
			// The fraction breaks ties at random.
			return float64(gain(legal[i], position, rules)) + random.Float64()
		}))
	}
	return Points(position.Piles, position.Scope)
}

// gain is what a move wins or lays down, less a scopa if the next seat holds the total it leaves.
func gain(move Move, position Position, rules Rules) int {
	won, table := -worth(move.Card), position.Table|move.Card.Set()
	if move.Captured != 0 {
		won, table = worth(move.Card)+sum(move.Captured, worth), position.Table&^move.Captured
	}
	if table == 0 {
		return won + scopaWorth
	}
	total := sum(table, Card.Value)
	inReach := total <= 7 || total <= 10 && rules.FigureSums
	if inReach && position.Hands[(position.Turn+1)%4]&OfValue(total) != 0 {
		return won - scopaWorth
	}
	return won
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

// best is the move whose index has the highest rating.
func best(moves []Move, rate func(i int) float64) Move {
	chosen, highest := moves[0], rate(0)
	for i := 1; i < len(moves); i++ {
		if rating := rate(i); rating > highest {
			chosen, highest = moves[i], rating
		}
	}
	return chosen
}

func sum(cards Cards, measure func(Card) int) int {
	total := 0
	for _, card := range cards.List() {
		total += measure(card)
	}
	return total
}
