"""What one tournament's boards say about its entrants' strengths, and so about their places.

The likelihood is Bradley–Terry's, scaled by the boards' observed dispersion (a quasi-likelihood)
and taken as normal about its mode (Laplace). The prior is normal, with a spread that is itself
uncertain, so the lucky leader of a field of near equals is not taken for a strong bot.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from arena_core.ratings.arrays import Floats, ResultArrays
from arena_core.ratings.bradley_terry import strengths, surprise_and_variance
from arena_core.ratings.laplacian import Laplacian
from arena_core.ratings.results import ELO_PER_LOG_ODDS, MEAN_ELO, BoardResults
from arena_core.referee.totals import PairingResult

# The standard deviations that a field's strengths may have, all equally likely beforehand.
_SPREADS = np.geomspace(8, 800, 25) / ELO_PER_LOG_ODDS
_FIRST_SPREAD = 120 / ELO_PER_LOG_ODDS
# Under a wider prior, the mode of a bot that won every match is far out where the likelihood is
# flat, and the curvature there would call it uncertain (the Hauck–Donner effect).
_WIDEST_FIT = 200 / ELO_PER_LOG_ODDS
# The mode is found again, a few times at most, while the spread moves by more than this factor.
_REFIT_FACTOR = 1.5
_MOST_FITS = 3
# Dispersion starts from that of unrelated matches, with the weight of twenty even boards.
_PRIOR_VARIANCE = 10.0
_LEAST_DISPERSION = 0.5
_SPLITS_OF_TWINS = 3
_TAIL = 0.05
DRAWS = 4000

# A board's wins and losses: two sweeps, a split, and two in which one match had no winner.
_ENDINGS = ((2, 0), (0, 2), (1, 1), (1, 0), (0, 1))


def rated_boards(results: Iterable[PairingResult]) -> list[BoardResults]:
    """The boards that are evidence: not byes, nor forfeits by an entrant who never came."""
    by_pair: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * len(_ENDINGS))
    for result in results:
        if result.second is not None and (t := result.totals).rated:
            counts = by_pair[result.first, result.second]
            counts[0] += t.first_sweeps
            counts[1] += t.second_sweeps
            counts[2] += t.split
            counts[3] += t.first_wins - 2 * t.first_sweeps - t.split
            counts[4] += t.second_wins - 2 * t.second_sweeps - t.split
    return [
        BoardResults(*pair, *ending, count)
        for pair, counts in by_pair.items()
        for ending, count in zip(_ENDINGS, counts, strict=True)
        if count
    ]


@dataclass(frozen=True)
class Posterior:
    """A mixture of normal distributions, one for each spread, that share their principal axes."""

    bots: tuple[str, ...]
    axes: Floats
    """A row for each bot, and a column for each axis."""
    chances: Floats
    """Of each spread."""
    means: Floats
    """In log-odds, with a row for each spread and a column for each axis; so is `deviations`."""
    deviations: Floats

    @classmethod
    def of(cls, boards: Iterable[BoardResults], entrants: Iterable[str]) -> Self:
        """An entrant with no board is as uncertain as the field is wide.

        Boards against a bot that is not in `entrants`, such as a disqualified one, still count
        as evidence, but that bot takes no place.
        """
        wanted = tuple(entrants)
        results = ResultArrays.of(boards)
        results = replace(results, bots=results.bots + sorted({*wanted} - {*results.bots}))
        spread, dispersion = _FIRST_SPREAD, 1.0
        for _ in range(_MOST_FITS):
            precision = dispersion / spread**2
            posterior, dispersion = cls._about_mode(results, precision)
            likely = math.exp(posterior.chances @ np.log(_SPREADS))
            previous, spread = spread, min(likely, _WIDEST_FIT)
            if 1 / _REFIT_FACTOR < spread / previous < _REFIT_FACTOR:
                break
        return posterior.among(wanted)

    @classmethod
    def _about_mode(cls, results: ResultArrays, precision: float) -> tuple[Self, float]:
        """The approximation at the mode under a prior of this precision, and the dispersion."""
        strength = strengths(results, precision) if results.bots else np.zeros(0)
        surprise, variance = surprise_and_variance(results, strength)
        curvature, axes = Laplacian(results, results.count * variance, 0).eigenpairs()
        fitted = float(np.sum(curvature / (curvature + precision)))
        dispersion = _dispersion(results, surprise, variance, fitted)
        # Along each axis, the log-likelihood is `slope * x - information * x**2 / 2`.
        slope = (curvature + precision) * (strength @ axes) / dispersion
        variances = 1 / (curvature / dispersion + 1 / _SPREADS[:, None] ** 2)
        evidence = np.sum(slope**2 * variances + np.log(variances / _SPREADS[:, None] ** 2), 1) / 2
        chances = np.exp(evidence - evidence.max())
        bots, means = tuple(results.bots), slope * variances
        return cls(bots, axes, chances / chances.sum(), means, np.sqrt(variances)), dispersion

    def among(self, bots: Iterable[str]) -> Self:
        """The same beliefs about just these bots, in this order."""
        row, kept = {bot: number for number, bot in enumerate(self.bots)}, tuple(bots)
        return replace(self, bots=kept, axes=self.axes[[row[bot] for bot in kept]])

    @property
    def elo(self) -> Floats:
        """Each bot's expected rating, in a field whose mean is 1500."""
        return MEAN_ELO + ELO_PER_LOG_ODDS * (self.axes @ (self.chances @ self.means))

    def sample(self, random: np.random.Generator, draws: int = DRAWS) -> Floats:
        """Ratings in Elo, with a row for each draw and a column for each bot.

        The second half mirrors the first (antithetic variates), so two equals get equal chances.
        """
        spreads = random.choice(len(self.chances), (draws + 1) // 2, p=self.chances)
        noise = random.standard_normal((len(spreads), self.axes.shape[1]))
        errors = (noise * self.deviations[spreads]) @ self.axes.T
        centres = (self.means @ self.axes.T)[spreads]
        both = np.concatenate([centres + errors, centres - errors])
        return MEAN_ELO + ELO_PER_LOG_ODDS * both[:draws]


def _dispersion(results: ResultArrays, surprise: Floats, variance: Floats, fitted: float) -> float:
    """A board's variance over that of unrelated matches. Duplicate deals bring it below 1.

    Copies of one deterministic bot split every board, which says nothing of anyone else's luck.
    """
    _, pair = np.unique(results.first * len(results.bots) + results.second, return_inverse=True)
    all_split = (np.bincount(pair)[pair] == 1) & (2 * results.wins == results.matches)
    count = np.where(all_split & (results.count >= _SPLITS_OF_TWINS), 0, results.count)
    # Each fitted parameter takes up one board's worth of surprise.
    free = max(0.0, 1 - fitted / max(1.0, results.count.sum()))
    observed, expected = count @ surprise**2, free * (count @ variance)
    ratio = (observed + _PRIOR_VARIANCE) / (expected + _PRIOR_VARIANCE)
    return max(_LEAST_DISPERSION, float(ratio))


@dataclass(frozen=True, slots=True)
class Placing:
    """An entrant's true rank is from `rank_low` (the better) to `rank_high`, nine times in ten."""

    chance_best: float
    rank_low: int
    rank_high: int


def placings(bots: Sequence[str], draws: Floats) -> dict[str, Placing]:
    """Where each of `bots` really stands, from a `Posterior.sample` with a column for each."""
    if not bots:
        return {}
    ranks = np.empty(draws.shape, np.intp)
    np.put_along_axis(ranks, np.argsort(-draws), np.arange(1, len(bots) + 1), axis=1)
    ranks.sort(axis=0)
    tail = int(_TAIL * len(ranks))
    columns = (ranks == 1).mean(axis=0).tolist(), ranks[tail].tolist(), ranks[-1 - tail].tolist()
    return {bot: Placing(*row) for bot, *row in zip(bots, *columns, strict=True)}


def chance_of_top(
    bots: Sequence[str], draws: Floats, top: Sequence[str], *, in_order: bool = True
) -> float:
    """The chance that `top` are the best of `bots`: in that order, or else in any."""
    columns = [bots.index(bot) for bot in top]
    leaders = draws[:, columns]
    best_other = np.delete(draws, columns, axis=1).max(axis=1, initial=-np.inf)
    right = leaders.min(axis=1, initial=np.inf) > best_other
    if in_order:
        right &= (np.diff(leaders) < 0).all(axis=1)
    return float(right.mean())
