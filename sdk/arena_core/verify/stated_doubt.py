"""Checks the doubt that a log's standings state, allowing for sampling error.

Another machine's floating point gives other draws from the same posterior. Each tolerance is
over five standard errors of the difference between two such samples.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.values import Standing
from arena_core.formats.doubt import possible_ratings
from arena_core.match_log.validation import InconsistentLogError
from arena_core.referee.totals import PairingResult

# Each end of a range leaves out 5% of the draws. A logged end may leave out this little or much.
_TAILS = np.array([0.015, 0.11])


def without_doubt(line: Standing) -> Standing:
    return replace(line, chance_best=None, rank_low=None, rank_high=None)


def check_doubt(lines: Sequence[Standing], results: Sequence[PairingResult]) -> None:
    bots, draws = possible_ratings(lines, results)
    ranks = dict(zip(bots, (1 + np.argsort(np.argsort(-draws))).T, strict=True))
    for index, line in enumerate(lines):
        place = f"standings[{index}]"
        if (own := ranks.get(line.bot)) is None:
            if line != without_doubt(line):
                raise InconsistentLogError(f"{place} gives a chance to {line.bot}, which has none")
            continue
        chance = float(np.mean(own == 1))
        slack = 0.01 + 0.16 * math.sqrt(chance * (1 - chance))
        lows = np.quantile(own, _TAILS, method="nearest")
        highs = np.quantile(own, 1 - _TAILS[::-1], method="nearest")
        for field, found, (least, most) in (
            ("chance_best", line.chance_best, (max(0, chance - slack), min(1, chance + slack))),
            ("rank_low", line.rank_low, lows),
            ("rank_high", line.rank_high, highs),
        ):
            if found is None or not least <= found <= most:
                raise InconsistentLogError(
                    f"{place}.{field} is {'missing' if found is None else found}, "
                    f"but should be from {least:.4g} to {most:.4g}"
                )
