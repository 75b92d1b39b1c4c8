"""Positions that bots get wrong, found by playing real deals in unusual styles."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from typing import Final, TypeAlias

from scopone import DECK, Deal, Move, Rules, cards

Line: TypeAlias = tuple[Deal, ...]
"""A deal's positions from its start. The last is the one that matters."""

_DEALS: Final = 90


def _choices(deal: Deal) -> int:
    """The fewest further captures that any card has, so that a bot can't avoid the choice."""
    return min(Counter(move.card for move in deal.legal).values()) - 1


def _last_play(deal: Deal) -> int:
    """Best if it clears the table, which is no scopa."""
    if len(deal.plays) < 4 * deal.rules.hand_size - 1:
        return 0
    return 1 + bool(deal.table and deal.legal[0].captured == deal.table)


def _only_discards(deal: Deal) -> int:
    return 0 if any(move.captured for move in deal.legal) else len(deal.table)


EDGE_MEASURES: Final[dict[str, Callable[[Deal], int]]] = {
    "A choice of captures": _choices,
    "An empty table": lambda deal: len(deal.legal) * (not deal.table),
    "A huge table": lambda deal: len(deal.table),
    "A huge capture": lambda deal: max(len(move.captured) for move in deal.legal),
    "Nothing to capture": _only_discards,
    "The last play": _last_play,
}
"""For each kind of position, how much of one a position is; 0 if not at all."""


def hardest_line(kind: str, rules: Rules) -> Line | None:
    """None if these rules have no such position."""
    measure = EDGE_MEASURES[kind]
    line = max(_lines(rules), key=lambda line: measure(line[-1]))
    return line if measure(line[-1]) else None


@cache
def _lines(rules: Rules) -> list[Line]:
    score = (rules.target - 1, rules.target - 1)
    starts = [Deal.shuffled("awkward", number, rules, score) for number in range(_DEALS)]
    starts += [_unshuffled(dealer, rules) for dealer in range(4)]
    return [line for number, start in enumerate(starts) for line in _played(start, number)]


def _unshuffled(dealer: int, rules: Rules) -> Deal:
    """Each rank lies mostly in one hand, so the table grows even if a seat has to capture."""
    deck, size = DECK[::-1], rules.hand_size
    table = deck[4 : 44 - 4 * size]  # Queens, since four kings would be dealt again.
    held = [card for card in deck if card not in table]
    hands = [cards(held[(seat - dealer - 1) % 4 * size :][:size]) for seat in range(4)]
    return Deal.dealt(hands, cards(table), dealer, rules)


def _played(start: Deal, number: int) -> Iterator[Line]:
    random = Random(number)

    def pile_up(move: Move) -> float:
        """High cards first: a low one would make sums for them to take."""
        return move.card.value + random.random() - 20 * len(move.captured)

    def clear_up(move: Move) -> float:
        return len(move.captured) + random.random()

    style = clear_up if number % 3 == 0 else pile_up
    line: Line = (start,)
    while (deal := line[-1]).legal:
        yield line
        line += (deal.after(max(deal.legal, key=style)),)
