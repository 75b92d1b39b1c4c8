"""Who met whom, and how it went."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from arena.values import Pairing, Standing


@dataclass(frozen=True)
class Meeting:
    """A pairing as one of its entrants saw it. A bye has no opponent."""

    pairing: Pairing
    opponent: str | None
    won: int
    lost: int


@dataclass(frozen=True)
class CrosstableRow:
    standing: Standing
    cells: Sequence[Sequence[Meeting]]


def seen_by(bot: str, pairing: Pairing) -> Meeting:
    if len(pairing.entrants) == 1:
        return Meeting(pairing, None, 0, 0)
    own = pairing.entrants.index(bot)
    return Meeting(pairing, pairing.entrants[1 - own], pairing.wins[own], pairing.wins[1 - own])


def by_opponent(standings: Sequence[Standing], pairings: Iterable[Pairing]) -> list[CrosstableRow]:
    """A column for each entrant, which suits a small field."""
    met = _meetings(pairings)
    return [
        CrosstableRow(
            standing,
            [[m for m in met[standing.bot] if m.opponent == other.bot] for other in standings],
        )
        for standing in standings
    ]


def by_round(
    standings: Sequence[Standing], pairings: Iterable[Pairing], rounds: Sequence[int]
) -> list[CrosstableRow]:
    met = _meetings(pairings)
    return [
        CrosstableRow(
            standing,
            [[m for m in met[standing.bot] if m.pairing.round == round] for round in rounds],
        )
        for standing in standings
    ]


def _meetings(pairings: Iterable[Pairing]) -> defaultdict[str, list[Meeting]]:
    met = defaultdict(list)
    for pairing in pairings:
        for bot in pairing.entrants:
            met[bot].append(seen_by(bot, pairing))
    return met
