"""What the server knows of a format that pairs whenever a table is free, without rounds' waits.

Its rounds only group pairings for the log: each has a secret of its own, and they may overlap.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from arena.values import BotKind, EntrantStatus, Standing
from arena_core.base.names import kind_of
from arena_core.ratings.results import BoardResults
from arena_core.ratings.running import RunningScore, Strength
from arena_core.referee.totals import PairingTotals


@dataclass(frozen=True)
class OpenTables:
    """A tournament as it stands when tables may be free."""

    available: Mapping[str, RunningScore]
    """The entrants who could play now."""
    playing: Sequence[tuple[str, str]]
    """The pairings that have not ended."""
    used_s: Mapping[str, float]
    """By team, the table time that its own bots have asked for lately."""
    hosted_tables: int
    """How many pairings with a hosted bot can be played at once."""
    matches_a_pairing: int
    seed: int


class ContinuousPlay(Protocol):
    anchor: str
    """The house bot that is always entered, and that fixes the scale."""
    unplayed: RunningScore

    def choose(self, now: OpenTables) -> list[tuple[str, str]]:
        """The pairings to add, each played for the sake of its first entrant. None, to rest."""

    def after(
        self, bots: Sequence[str], scores: Sequence[RunningScore], totals: PairingTotals
    ) -> list[Strength]:
        """Two entrants' ratings after one more pairing, which last until the next `fit`."""

    def fit(self, boards: Sequence[BoardResults], current: Collection[str]) -> dict[str, Strength]:
        """The current versions' ratings, from all results. It runs in another process."""

    def rank_scores(
        self, entrants: Mapping[str, EntrantStatus], scores: Mapping[str, RunningScore]
    ) -> list[Standing]:
        """The standings, best first."""


def team_of(bot: str) -> str:
    """Whose share of the tables it plays on. Each house bot has its own."""
    return bot if kind_of(bot) is BotKind.HOUSE else bot.partition("/")[0]
