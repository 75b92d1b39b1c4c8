"""Adds to any format's standings how sure they are. See docs/reference/ratings.md."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.values import EntrantStatus, Standing
from arena_core.formats.standings import results_by_entrant
from arena_core.ratings.arrays import Floats
from arena_core.ratings.posterior import Posterior, placings, rated_boards
from arena_core.ratings.results import Z_95
from arena_core.referee.totals import PairingResult

# Fewer than from a posterior: a ladder of hundreds is ranked again after every result.
_MARGIN_DRAWS = 1000


def with_doubt(lines: Sequence[Standing], results: Sequence[PairingResult]) -> list[Standing]:
    """The same lines, with `chance_best`, `rank_low` and `rank_high`."""
    placed = placings(*possible_ratings(lines, results))
    return [
        replace(line, chance_best=p.chance_best, rank_low=p.rank_low, rank_high=p.rank_high)
        if (p := placed.get(line.bot))
        else line
        for line in lines
    ]


def possible_ratings(
    lines: Sequence[Standing], results: Sequence[PairingResult]
) -> tuple[list[str], Floats]:
    """Who can take a place, and draws from the posterior with a column for each.

    Nobody can until a board is rated, nor can an entrant who is disqualified or has never come.
    The seed is fixed, so that the same results give the same figures.
    """
    if any(line.elo_margin is not None for line in lines):
        return _within_margins(lines)
    boards = rated_boards(results)
    played = {bot for each in results for bot in (each.first, each.second) if bot is not None}
    never_came = {
        bot
        for bot, own in results_by_entrant(played, results).items()
        if own.absences and all(own.absences)
    }
    eligible = {line.bot for line in lines if line.status is not EntrantStatus.DISQUALIFIED}
    bots = sorted(eligible - never_came)
    if not (boards and bots):
        return [], np.empty((0, 0))
    return bots, Posterior.of(boards, bots).sample(np.random.default_rng(0))


def _within_margins(lines: Sequence[Standing]) -> tuple[list[str], Floats]:
    """For lines that carry their own ratings. It takes their errors as independent."""
    rated = [s for s in lines if s.matches and s.status is not EntrantStatus.DISQUALIFIED]
    rated.sort(key=lambda line: line.bot)
    elo, margins = np.array([(s.elo, s.elo_margin) for s in rated], float).reshape(-1, 2).T
    # NumPy keeps this generator's stream fixed, so `arena verify` makes the very same draws.
    noise = np.random.RandomState(0).standard_normal((_MARGIN_DRAWS // 2, len(rated)))
    noise *= margins / Z_95
    return [line.bot for line in rated], np.concatenate([elo + noise, elo - noise])
