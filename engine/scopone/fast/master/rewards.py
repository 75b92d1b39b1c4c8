"""What a deal's points are worth, given the match score."""

from functools import lru_cache
from typing import Final

import numpy as np

from scopone.fast.bits import Integers

POINT: Final = 32
"""A reward of about one point of margin. Rewards are whole numbers."""

_POINTS: Final = np.arange(25)  # A side scores at most four points and a scopa with each card.


@lru_cache(maxsize=1024)
def rewards_for(score: tuple[int, int], target: int, must_capture: bool) -> Integers:
    """By each side's points in the deal, side 0's chance of the match, scaled like a margin."""
    # Roughly, in a deal: a side's mean points, and the margin's standard deviation.
    pace, spread = (4.0, 4.5) if must_capture else (2.6, 2.8)
    first, second = _POINTS[:, None], _POINTS[None, :]
    margin = first - second
    lead, highest = margin + score[0] - score[1], np.maximum(first + score[0], second + score[1])
    deals_left = np.maximum(target - highest, 0) / pace + 0.5
    chance = np.tanh(0.85 * lead / (spread * np.sqrt(deals_left)))
    chance = np.where(highest >= target, np.sign(lead), chance)
    # Some margin remains, so that it still plays well in a match that is as good as over.
    value = chance + 0.02 * margin
    usual = np.exp(-((margin / spread) ** 2) / 2 - (first + second - 2 * pace) ** 2 / pace)
    mean = np.average(value, weights=usual)
    deviation = np.sqrt(np.average((value - mean) ** 2, weights=usual))
    return np.array(np.rint((value - mean) * POINT * spread / deviation), np.int64)
