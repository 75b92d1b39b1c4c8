// The rules of Scopone Scientifico, under every switch. Seats are 0 to 3; a side is seat % 2.

package main

import (
	"math/bits"
	"math/rand"
	"strings"
)

// Card is an index in deck order, from 0 (AD) to 39 (KB).
type Card int

// Cards is a set, with a bit for each card: | is union, & intersection and &^ difference.
type Cards uint64

const (
	Settebello Card  = 24
	Deck       Cards = 0xFF_FFFF_FFFF
	Denari     Cards = 0x11_1111_1111

	ranks, suits = "A234567JQK", "DCSB"
)

// ParseCard reads a name such as "7D".
func ParseCard(name string) Card {
	return Card(4*strings.IndexByte(ranks, name[0]) + strings.IndexByte(suits, name[1]))
}

func (c Card) String() string { return string([]byte{ranks[c/4], suits[c%4]}) }
func (c Card) Value() int     { return int(c)/4 + 1 }
func (c Card) Set() Cards     { return 1 << c }

// OfValue is the four cards of a value.
func OfValue(value int) Cards { return 0xF << (4 * (value - 1)) }

func (s Cards) Len() int           { return bits.OnesCount64(uint64(s)) }
func (s Cards) Has(card Card) bool { return s&card.Set() != 0 }
func (s Cards) First() Card        { return Card(bits.TrailingZeros64(uint64(s))) }
func (s Cards) Rest() Cards        { return s & (s - 1) }

// List is the cards in deck order.
func (s Cards) List() []Card {
	list := make([]Card, 0, 40)
	for ; s != 0; s = s.Rest() {
		list = append(list, s.First())
	}
	return list
}

// Rules are the switches of a rule set.
type Rules struct {
	TakeAll     bool `json:"take_all"`
	FigureSums  bool `json:"figure_sums"`
	MustCapture bool `json:"must_capture"`
	HandSize    int  `json:"hand_size"`
	Target      int  `json:"target"`
}

// Move is a card, with the table cards that it takes.
type Move struct {
	Card     Card  `json:"card"`
	Captured Cards `json:"captured"`
}

// Play is a move that a seat has made.
type Play struct {
	Move
	Seat  int
	Scopa bool
}

// View is all that the seat to move may know.
type View struct {
	Seat, Dealer int
	Score        [2]int
	Hand, Table  Cards
	Rules        Rules
	Plays        []Play
	Legal        []Move
}

// appendSums adds each way to extend chosen with cards whose values add up to total.
func appendSums(found []Cards, total int, cards, chosen Cards) []Cards {
	for ; cards != 0 && cards.First().Value() <= total; cards = cards.Rest() {
		card := cards.First()
		if card.Value() == total {
			found = append(found, chosen|card.Set())
		} else {
			found = appendSums(found, total-card.Value(), cards.Rest(), chosen|card.Set())
		}
	}
	return found
}

// beats prefers more cards, then more denari, then the first card in which the two differ.
func beats(one, other Cards) bool {
	if lead := one.Len() - other.Len(); lead != 0 {
		return lead > 0
	}
	if lead := (one & Denari).Len() - (other & Denari).Len(); lead != 0 {
		return lead > 0
	}
	return (one &^ other).First() < (other &^ one).First()
}

// bestUnion is the best that taken can become by adding separate sums.
func bestUnion(sums []Cards, taken Cards) Cards {
	best := taken
	for i, sum := range sums {
		if sum&taken != 0 {
			continue
		}
		if more := bestUnion(sums[i+1:], taken|sum); beats(more, best) {
			best = more
		}
	}
	return best
}

// Captures is each set of table cards that card may take. With none, it would stay on the table.
func (r Rules) Captures(card Card, table Cards) []Cards {
	equals := table & OfValue(card.Value())
	var found []Cards
	if equals != 0 && !r.TakeAll {
		for _, equal := range equals.List() {
			found = append(found, equal.Set())
		}
		return found
	}
	if card.Value() <= 7 || r.FigureSums {
		found = appendSums(nil, card.Value(), table&^equals, 0)
	}
	if !r.TakeAll || equals == 0 && len(found) == 0 {
		return found
	}
	return []Cards{bestUnion(found, equals)}
}

// LegalMoves lists the captures, and then the cards that may be laid down.
func (r Rules) LegalMoves(hand, table Cards) []Move {
	moves := make([]Move, 0, hand.Len())
	var discards Cards
	for _, card := range hand.List() {
		choices := r.Captures(card, table)
		if len(choices) == 0 {
			discards |= card.Set()
		}
		for _, captured := range choices {
			moves = append(moves, Move{card, captured})
		}
	}
	if len(moves) == 0 || !r.MustCapture {
		for _, card := range discards.List() {
			moves = append(moves, Move{Card: card})
		}
	}
	return moves
}

// Winner is the side that has won with this score after a deal, if the match is over.
func (r Rules) Winner(score [2]int) (side int, over bool) {
	if score[1] > score[0] {
		side = 1
	}
	return side, score[side] >= r.Target && score[0] != score[1]
}

// Position is a deal with every hand showing.
type Position struct {
	Turn         int      `json:"turn"`
	Hands        [4]Cards `json:"hands"`
	Table        Cards    `json:"table"`
	Piles        [2]Cards `json:"piles"`
	Scope        [2]int   `json:"scope"`
	LastCapturer *int     `json:"last_capturer"` // A seat; nil before the first capture.
}

// IsOver reports whether every card has been played.
func (p Position) IsOver() bool { return p.Hands[p.Turn] == 0 }

// After is the position after a legal move.
func (p Position) After(move Move) Position {
	seat := p.Turn
	p.Turn = (seat + 1) % 4
	p.Hands[seat] &^= move.Card.Set()
	if move.Captured == 0 {
		p.Table |= move.Card.Set()
	} else {
		p.Table &^= move.Captured
		p.Piles[seat%2] |= move.Captured | move.Card.Set()
		p.LastCapturer = &seat
	}
	if p.IsOver() {
		p.Piles[*p.LastCapturer%2] |= p.Table
		p.Table = 0
	} else if p.Table == 0 {
		p.Scope[seat%2]++
	}
	return p
}

var primieraByValue = [...]int{0, 16, 12, 13, 14, 15, 18, 21, 10, 10, 10}

// Primiera is the sum of the pile's best card in each suit, or 0 if it lacks a suit.
func Primiera(pile Cards) int {
	var best [4]int
	for _, card := range pile.List() {
		if worth := primieraByValue[card.Value()]; worth > best[card%4] {
			best[card%4] = worth
		}
	}
	total := 0
	for _, worth := range best {
		if worth == 0 {
			return 0
		}
		total += worth
	}
	return total
}

// Points is each side's total for a deal: carte, denari, settebello, primiera and scope.
func Points(piles [2]Cards, scope [2]int) [2]int {
	total := scope
	award := func(first, second int) {
		if first > second {
			total[0]++
		} else if second > first {
			total[1]++
		}
	}
	award(piles[0].Len(), piles[1].Len())
	award((piles[0] & Denari).Len(), (piles[1] & Denari).Len())
	award((piles[0] & Settebello.Set()).Len(), (piles[1] & Settebello.Set()).Len())
	award(Primiera(piles[0]), Primiera(piles[1]))
	return total
}

// Sampler deals the cards that a view hides. Every deal that fits the view is equally likely.
type Sampler struct {
	known    Position // With the other three hands empty.
	unseen   Cards
	sizes    [4]int // How many unseen cards each seat holds.
	ruledOut [4]Cards
	counts   map[[4]int]int64
}

// NewSampler works out what the view's plays prove about the other hands.
func NewSampler(view View) *Sampler {
	size := view.Rules.HandSize
	s := &Sampler{sizes: [4]int{size, size, size, size}, counts: map[[4]int]int64{}}
	s.known = Position{Turn: view.Seat, Table: view.Table}
	s.known.Hands[view.Seat] = view.Hand
	for i, play := range view.Plays {
		s.sizes[play.Seat]--
		if play.Captured != 0 {
			s.known.Piles[play.Seat%2] |= play.Captured | play.Card.Set()
			s.known.LastCapturer = &view.Plays[i].Seat
		}
		if play.Scopa {
			s.known.Scope[play.Seat%2]++
		}
	}
	s.sizes[view.Seat] = 0
	s.unseen = Deck &^ (view.Hand | view.Table | s.known.Piles[0] | s.known.Piles[1])
	if view.Rules.MustCapture {
		s.ruleOutCaptures(view)
	}
	return s
}

// Sample is a position that the seat might be in.
func (s *Sampler) Sample(random *rand.Rand) Position {
	position, sizes := s.known, s.sizes
	for left := s.unseen; left != 0; left = left.Rest() {
		drawn := random.Int63n(s.deals(left, sizes))
		for seat := range sizes {
			if drawn -= s.dealsGivingFirst(seat, left, sizes); drawn < 0 {
				position.Hands[seat] |= left.First().Set()
				sizes[seat]--
				break
			}
		}
	}
	return position
}

// A seat that had to capture, and didn't, holds no card that could have.
func (s *Sampler) ruleOutCaptures(view View) {
	table := view.Table
	for i := len(view.Plays) - 1; i >= 0; i-- {
		play := view.Plays[i]
		table = table&^play.Card.Set() | play.Captured
		if play.Captured != 0 {
			continue
		}
		for _, card := range s.unseen.List() {
			if len(view.Rules.Captures(card, table)) > 0 {
				s.ruledOut[play.Seat] |= card.Set()
			}
		}
	}
}

// deals counts the ways to deal left, the last of the unseen cards, in hands of these sizes.
func (s *Sampler) deals(left Cards, sizes [4]int) int64 {
	if left == 0 {
		return 1
	}
	count, counted := s.counts[sizes]
	if !counted {
		for seat := range sizes {
			count += s.dealsGivingFirst(seat, left, sizes)
		}
		s.counts[sizes] = count
	}
	return count
}

// dealsGivingFirst counts those that give the first card to seat.
func (s *Sampler) dealsGivingFirst(seat int, left Cards, sizes [4]int) int64 {
	if sizes[seat] == 0 || s.ruledOut[seat].Has(left.First()) {
		return 0
	}
	sizes[seat]--
	return s.deals(left.Rest(), sizes)
}
