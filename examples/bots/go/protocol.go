// The arena's messages: turns for the bot, or with --engine, questions for rules.go.

package main

import (
	"encoding/json"
	"io"
	"log"
	"math/rand"
	"os"
	"time"
)

var random = rand.New(rand.NewSource(time.Now().UnixNano()))

func (c Card) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

func (c *Card) UnmarshalText(name []byte) error {
	*c = ParseCard(string(name))
	return nil
}

func (s Cards) MarshalJSON() ([]byte, error) { return json.Marshal(s.List()) }

func (s *Cards) UnmarshalJSON(data []byte) error {
	var list []Card
	err := json.Unmarshal(data, &list)
	*s = 0
	for _, card := range list {
		*s |= card.Set()
	}
	return err
}

type message struct {
	Turn *struct {
		ID     int
		MoveMs int `json:"move_ms"`
		View   View
	}
}

type reply struct {
	ID int `json:"id"`
	Move
}

// question comes from `arena check --engine`. Ask says which of the other fields it has.
type question struct {
	Ask          string
	Rules        Rules
	Hand, Table  Cards
	Position     Position
	Move         Move
	Piles        [2]Cards
	Scope, Score [2]int
	View         View
}

func (q question) answer() any {
	switch q.Ask {
	case "legal":
		return q.Rules.LegalMoves(q.Hand, q.Table)
	case "play":
		return q.Position.After(q.Move)
	case "points":
		return Points(q.Piles, q.Scope)
	case "winner":
		if side, over := q.Rules.Winner(q.Score); over {
			return side
		}
		return nil
	case "sample":
		return NewSampler(q.View).Sample(random)
	}
	return "unsupported"
}

func send(value any) {
	if err := json.NewEncoder(os.Stdout).Encode(value); err != nil {
		log.Fatal(err)
	}
}

// receive calls handle for each value on stdin, until that ends.
func receive[T any](handle func(T)) {
	input := json.NewDecoder(os.Stdin)
	for {
		var value T
		if err := input.Decode(&value); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		handle(value)
	}
}

func main() {
	if os.Args[len(os.Args)-1] == "--engine" {
		receive(func(q question) { send(q.answer()) })
		return
	}
	send(map[string]any{"ready": struct{}{}})
	receive(func(m message) {
		if turn := m.Turn; turn != nil {
			move := play(turn.View, time.Duration(turn.MoveMs)*time.Millisecond)
			send(map[string]any{"reply": reply{turn.ID, move}})
		}
	})
}
