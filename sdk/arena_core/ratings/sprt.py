"""A sequential test of whether a mean is `margin` above a baseline, which stops once it can tell.

This is the generalised sequential probability ratio test in its normal approximation, which
Stockfish's Fishtest has as `LLR_alt2` in `stats/LLRcalc.py`. For n values, the log-likelihood
ratio is n · margin · (mean − baseline − margin / 2) / variance, and Wald's bounds on it are
±ln((1 − error) / error). Imports only the standard library.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

from arena_core.ratings.results import Z_95


@dataclass(frozen=True, slots=True)
class SampleSums:
    """All that a mean and a variance need to know of some values."""

    count: int = 0
    total: float = 0
    squares: float = 0

    def plus(self, value: float) -> "SampleSums":
        return SampleSums(self.count + 1, self.total + value, self.squares + value * value)

    @property
    def mean(self) -> float:
        return self.total / self.count if self.count else 0.0

    def variance(self, floor: float = 0) -> float:
        """`floor` is added to the sum of squared deviations, and so fades as values come in."""
        spread = max(0.0, self.squares - self.total * self.mean)
        return (spread + floor) / max(self.count, 1)

    def error_95(self, floor: float = 0) -> float:
        """Half the width of the mean's 95% interval."""
        return Z_95 * math.sqrt(self.variance(floor) / max(self.count, 1))


class SprtVerdict(StrEnum):
    BETTER = "better"
    NOT_BETTER = "not better"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Sprt:
    margin: float
    swing: float
    """About as far as one value can be from the mean. It sets the floor on the variance."""
    error: float = 0.05
    """The chance of `BETTER` at the baseline, and of `NOT_BETTER` at `margin` above it."""
    baseline: float = 0

    @staticmethod
    def on_wins(elo: float) -> "Sprt":
        """For the share of each board's matches that was won: is it even, or `elo` ahead?"""
        return Sprt(1 / (1 + 10 ** (-elo / 400)) - 0.5, swing=0.5, baseline=0.5)

    def __post_init__(self) -> None:
        if not (0 < self.margin < math.inf and self.swing > 0 and 0 < self.error < 0.5):
            raise ValueError(f"margin and swing must be above 0, and error below 0.5: {self}")

    @property
    def bound(self) -> float:
        return math.log((1 - self.error) / self.error)

    def llr(self, sample: SampleSums) -> float:
        """The variance has a floor, as though the sample held one swing each way.

        Two bots that differ in a rare position tie nearly every duplicate board. Until such a
        position came up their variance would look like 0, and the test would be sure at once.
        """
        lead = sample.mean - self.baseline - self.margin / 2
        return sample.count * self.margin * lead / sample.variance(2 * self.swing**2)

    def verdict(self, sample: SampleSums) -> SprtVerdict:
        """Ask after each value, in an order fixed beforehand, and stop at the first answer."""
        llr = self.llr(sample)
        if abs(llr) < self.bound:
            return SprtVerdict.UNDECIDED
        return SprtVerdict.BETTER if llr > 0 else SprtVerdict.NOT_BETTER
