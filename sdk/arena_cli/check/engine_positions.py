"""Positions as an engine is sent them, and what the referee makes of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Self

from pydantic import PlainSerializer, PlainValidator, StrictInt

from scopone import NO_CARDS, Card, Cards, Deal, Move, Play, Rules, View, card, cards, legal_moves


def names(held: Cards) -> list[str]:
    return [str(each) for each in held]


def listed(held: Cards) -> str:
    return str(held) if held else "empty"


def _read_cards(sent: object) -> Cards:
    if not isinstance(sent, list):
        raise ValueError("it should be a list of cards")
    return cards(sent)


JsonCard = Annotated[Card, PlainValidator(card), PlainSerializer(str)]
JsonCards = Annotated[Cards, PlainValidator(_read_cards), PlainSerializer(names)]


@dataclass(frozen=True)
class EngineMove:
    card: JsonCard
    captured: JsonCards


@dataclass(frozen=True)
class EnginePosition:
    """A deal with every hand showing, and without its history. It holds all 40 cards."""

    turn: StrictInt
    hands: tuple[JsonCards, JsonCards, JsonCards, JsonCards]
    table: JsonCards
    piles: tuple[JsonCards, JsonCards]
    scope: tuple[StrictInt, StrictInt]
    last_capturer: StrictInt | None

    @classmethod
    def of(cls, deal: Deal) -> Self:
        """A deal that is not over."""
        assert deal.turn is not None
        last = deal.view(deal.turn).last_capturer
        return cls(deal.turn, deal.hands, deal.table, deal.piles, deal.scope, last)

    def legal(self, rules: Rules) -> tuple[Move, ...]:
        return legal_moves(self.hands[self.turn], self.table, rules)

    def after(self, move: Move, rules: Rules) -> Self:
        # A deal works out its piles from its plays, so each pile is given as one capture.
        last = self.last_capturer or 0
        history = tuple(
            Play(seat, min(pile), pile, False)
            for seat in ((last + 1) % 4, last)
            if (pile := self.piles[seat % 2])
        )
        before = Deal(rules, 0, (0, 0), self.hands, self.table, history, self.turn, (move,))
        deal = before.after(move)
        return type(self)(
            turn=(self.turn + 1) % 4,
            hands=deal.hands,
            table=NO_CARDS if deal.turn is None else deal.table,
            piles=deal.piles,
            scope=(self.scope[0] + deal.scope[0], self.scope[1] + deal.scope[1]),
            last_capturer=self.turn if move.captured else self.last_capturer,
        )

    def put_away(self, gone: Cards) -> Self:
        """The position if these cards had been captured earlier."""
        last = self.last_capturer or 0
        first, second = self.piles
        hands = [hand - gone for hand in self.hands]
        return replace(
            self,
            hands=(hands[0], hands[1], hands[2], hands[3]),
            table=self.table - gone,
            piles=(first, second | gone) if last % 2 else (first | gone, second),
            last_capturer=last,
        )

    def parts(self) -> dict[str, str]:
        """Each part as a person reads it."""
        last = "nobody" if self.last_capturer is None else f"seat {self.last_capturer}"
        return {
            "the turn": f"seat {self.turn}",
            **{f"seat {seat}'s hand": listed(hand) for seat, hand in enumerate(self.hands)},
            "the table": listed(self.table),
            **{f"side {side}'s pile": listed(pile) for side, pile in enumerate(self.piles)},
            "the scope": f"{self.scope[0]}-{self.scope[1]}",
            "the last capturer": last,
        }


def ruled_out(view: View, seat: int) -> dict[Card, int]:
    """Unseen cards that this seat can't hold, each with the number of a play that proves it."""
    proofs: dict[Card, int] = {}
    table = view.table
    for number, play in reversed(list(enumerate(view.plays, 1))):
        table = (table - Cards(play.card.bit)) | play.captured
        if view.rules.must_capture and play.seat == seat and not play.captured:
            moves = legal_moves(view.unseen, table, view.rules)
            proofs |= {move.card: number for move in moves if move.captured}
    return proofs


def last_hands(view: View) -> Iterator[tuple[Cards, ...]]:
    """Every deal of the four hands that fits a view in which each seat holds one card."""
    choices = [
        view.hand if seat == view.seat else view.unseen - cards(ruled_out(view, seat))
        for seat in range(4)
    ]
    for held in product(*choices):
        if len(set(held)) == 4:
            yield tuple(Cards(each.bit) for each in held)
