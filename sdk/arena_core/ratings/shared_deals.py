"""Elo from pairings that were all played on the same deals.

A deal that suits a bot may suit it against every opponent, so its boards are not independent, as
`fit` takes them to be. The sandwich estimator is therefore also clustered by deal, and each bot
gets the wider of the two intervals: the clustered one is unreliable with few deals.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.values import Rating
from arena_core.ratings.elo import fit
from arena_core.ratings.results import ELO_PER_LOG_ODDS, Z_95, BoardResults


def fit_shared(
    by_deal: Sequence[Sequence[BoardResults]], anchor: str | None = None
) -> list[Rating]:
    """As `fit`, for bots that form one group. Each item holds the boards that had one seed."""
    ratings = fit((board for boards in by_deal for board in boards), anchor)
    if not ratings:
        return []
    place = {rating.bot: number for number, rating in enumerate(ratings)}
    surprises = np.zeros((len(by_deal), len(ratings)))
    information = np.zeros((len(ratings), len(ratings)))
    for deal, boards in enumerate(by_deal):
        for board in boards:
            a, b = place[board.first], place[board.second]
            chance = 1 / (1 + 10 ** ((ratings[b].elo - ratings[a].elo) / 400))
            expected = (board.wins + board.losses) * chance
            surprise = board.count * (board.wins - expected)
            variance = board.count * expected * (1 - chance)
            surprises[deal, [a, b]] += (surprise, -surprise)
            information[[a, b, a, b], [a, b, b, a]] += (variance, variance, -variance, -variance)

    # The pseudo-inverse measures each deal's pull on a bot against the mean of all bots.
    pulls = surprises @ np.linalg.pinv(information, rcond=1e-10, hermitian=True)
    if anchor in place:
        pulls = pulls - pulls[:, [place[anchor]]]
    margins = Z_95 * ELO_PER_LOG_ODDS * np.sqrt(len(by_deal) * pulls.var(axis=0))
    return [
        replace(each, low=min(each.low, each.elo - margin), high=max(each.high, each.elo + margin))
        for each, margin in zip(ratings, margins.tolist(), strict=True)
    ]
