"""Adds to any format's standings how sure they are. See docs/reference/ratings.md."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.values import EntrantStatus, Standing
from arena_core.formats.standings import results_by_entrant
from arena_core.ratings.arrays import Floats
from arena_core.ratings.posterior import Posterior, placings, rated_boards
from arena_core.referee.totals import PairingResult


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
