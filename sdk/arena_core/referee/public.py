"""A match in progress, as anyone at all may see it: no hand, no seed and no timing."""

from dataclasses import dataclass
from typing import Protocol

from arena_core.referee.plan import MatchPlan
from arena_core.referee.seat import FinalScore
from scopone import Cards, Play


@dataclass(frozen=True, kw_only=True)
class MatchLabel:
    """Which match it is, and who plays it."""

    id: str
    tournament: str
    round: int
    pairing: int
    board: int
    half: int
    entrants: tuple[str, ...]
    seats: tuple[str, ...]
    hand_size: int
    target: int


def label_of(plan: MatchPlan) -> MatchLabel:
    return MatchLabel(
        id=plan.id,
        tournament=plan.tournament,
        round=plan.round,
        pairing=plan.pairing,
        board=plan.board,
        half=plan.half,
        entrants=plan.entrants,
        seats=plan.seats,
        hand_size=plan.rules.hand_size,
        target=plan.rules.target,
    )


@dataclass(frozen=True)
class PublicDeal:
    dealer: int
    table: Cards
    """As it was dealt."""
    plays: tuple[Play, ...]
    faults: tuple[str, ...]
    """One for each play; empty where there was none."""


@dataclass(frozen=True)
class PublicMatch:
    deals: tuple[PublicDeal, ...]
    result: FinalScore | None = None
    over: bool = False
    """Nothing more will come. With no result, the match was interrupted."""


class ObservableMatch(Protocol):
    """A match that spectators can watch. It does no work for spectators until one asks."""

    @property
    def label(self) -> MatchLabel: ...

    def public(self) -> PublicMatch:
        """The plays so far, each from when the next turn's clock has started.

        Any earlier, and a bot whose turn is queued could think about it for free.
        """
