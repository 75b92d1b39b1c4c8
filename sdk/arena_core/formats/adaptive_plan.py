"""An adaptive tournament's settings, with their defaults, counted in pairings."""

import math
from dataclasses import dataclass
from typing import Self

from arena.values import Settings

_MIN_MATCHES = 20
_CONFIDENCE = 0.95
_LEAST_BATCH = 4
# However few the tables, a budget has at most so many batches: each costs a fit, and a round.
_MOST_BATCHES = 100
# However many the tables, it has at least so many, or nothing would be learnt in time to use it.
_FEWEST_BATCHES = 6


@dataclass(frozen=True, slots=True)
class AdaptivePlan:
    boards: int
    budget: int
    """Pairings in all."""
    minimum: int
    """Pairings for each entrant."""
    places: int
    confidence: float

    @classmethod
    def of(cls, settings: Settings) -> Self:
        size = 2 * settings.boards
        return cls(
            boards=settings.boards,
            budget=(settings.matches or 0) // size,
            minimum=math.ceil((settings.min_matches or _MIN_MATCHES) / size),
            places=settings.places or 1,
            confidence=settings.confidence or _CONFIDENCE,
        )

    def __str__(self) -> str:
        places = "first place is" if self.places == 1 else f"the top {self.places} places are"
        until = f", until {places} {100 * self.confidence:g}% sure" if self.confidence < 1 else ""
        return (
            f"{'up to ' if until else ''}{self.matches(self.budget):,} matches{until}; "
            f"at least {self.matches(self.minimum):,} for each entrant"
        )

    def matches(self, pairings: int) -> int:
        return 2 * self.boards * pairings

    def opening(self, entrants: int) -> int:
        """The pairings of the first round."""
        return math.ceil(entrants * self.minimum / 2)

    @property
    def least_batch(self) -> int:
        return max(_LEAST_BATCH, math.ceil(self.budget / _MOST_BATCHES))

    def batch(self, entrants: int, tables: int) -> int:
        """The pairings of a later round: the same number for every table, if the budget allows."""
        filling = tables * math.ceil(self.least_batch / tables)
        largest = (self.budget - self.opening(entrants)) // _FEWEST_BATCHES
        return max(self.least_batch, min(filling, largest))
