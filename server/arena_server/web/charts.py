"""Where ratings fall on a drawing. The templates do the drawing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from arena.values import Rating

_MOST_STEPS = 7


@dataclass(frozen=True)
class ChartScale:
    low: float
    high: float
    ticks: range

    @staticmethod
    def around(ratings: Sequence[Rating]) -> "ChartScale":
        """Takes in every interval, with ticks at round numbers."""
        low, high = min(r.low for r in ratings), max(r.high for r in ratings)
        margin = 1 + (high - low) / 25
        low, high = low - margin, high + margin
        steps = (base * 10**power for power in range(9) for base in (1, 2, 5))
        step = next(each for each in steps if each * _MOST_STEPS >= high - low)
        return ChartScale(
            low, high, range(math.ceil(low / step) * step, math.floor(high) + 1, step)
        )

    def percent(self, elo: float) -> float:
        return round(100 * (elo - self.low) / (self.high - self.low), 2)


@dataclass(frozen=True)
class TrendLine:
    """A line within its band, in a square of side 100 whose y runs downwards."""

    scale: ChartScale
    dots: Sequence[tuple[float, float]]
    band: Sequence[tuple[float, float]]

    @staticmethod
    def of(ratings: Sequence[Rating]) -> "TrendLine":
        scale = ChartScale.around(ratings)
        xs = [round(100 * (n + 0.5) / len(ratings), 2) for n in range(len(ratings))]

        def along(figure: str) -> list[tuple[float, float]]:
            ys = (round(100 - scale.percent(getattr(rating, figure)), 2) for rating in ratings)
            return list(zip(xs, ys, strict=True))

        def edge(figure: str) -> list[tuple[float, float]]:
            # Run out to both sides, so that even one rating has a band.
            line = along(figure)
            return [(0, line[0][1]), *line, (100, line[-1][1])]

        return TrendLine(scale, along("elo"), [*edge("high"), *reversed(edge("low"))])
