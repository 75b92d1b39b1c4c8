"""Elo ratings from one Bradley–Terry fit of all results. See docs/reference/ratings.md."""

from collections.abc import Iterable

from arena.values import Rating
from arena_core.ratings.arrays import ResultArrays
from arena_core.ratings.bradley_terry import standard_errors, strengths
from arena_core.ratings.results import ELO_PER_LOG_ODDS, MEAN_ELO, Z_95, BoardResults

_PRIOR_SD_ELO = 400.0
_PRIOR_PRECISION = (ELO_PER_LOG_ODDS / _PRIOR_SD_ELO) ** 2
# Finer digits are the solver's noise, which must not decide the order of equal bots.
_DIGITS = 4


def fit(boards: Iterable[BoardResults], anchor: str | None = None) -> list[Rating]:
    """Every bot's rating, best first. The order of `boards` makes no difference.

    A rating and its interval are relative to its group's mean of 1500. Group 0 is the largest.
    In the group of `anchor`, they are relative to that bot, which is then 1500.
    Boards of a bot against itself say nothing about its strength, and are left out.
    """
    results = ResultArrays.of(boards)
    if not results.bots:
        return []
    groups = results.groups()
    strength = strengths(results, _PRIOR_PRECISION)
    origin = results.bots.index(anchor) if anchor in results.bots else None
    errors = standard_errors(results, _PRIOR_PRECISION, strength, groups, origin)
    if origin is not None:
        strength = strength - (groups == groups[origin]) * strength[origin]
    columns = zip(
        results.bots,
        (MEAN_ELO + ELO_PER_LOG_ODDS * strength).round(_DIGITS).tolist(),
        (Z_95 * ELO_PER_LOG_ODDS * errors).tolist(),
        results.per_bot(results.count * results.matches).tolist(),
        groups.tolist(),
        strict=True,
    )
    estimates = [
        Rating(bot, elo, elo - margin, elo + margin, round(matches), group)
        for bot, elo, margin, matches, group in columns
    ]
    return sorted(estimates, key=lambda estimate: (-estimate.elo, estimate.bot))
