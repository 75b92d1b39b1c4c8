"""Results as arrays, in one form whatever order they came in."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arena_core.ratings.results import BoardResults

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]


@dataclass(frozen=True)
class ResultArrays:
    """One row for each pair of bots and result: `count` boards of `matches`, with `wins`.

    In every row, `first` is less than `second`.
    """

    bots: list[str]
    first: Indexes
    second: Indexes
    wins: Floats
    matches: Floats
    count: Floats

    @classmethod
    def of(cls, boards: Iterable[BoardResults]) -> Self:
        counts: Counter[tuple[str, str, int, int]] = Counter()
        for row in boards:
            if row.first < row.second:
                counts[row.first, row.second, row.wins, row.losses] += row.count
            elif row.second < row.first:
                counts[row.second, row.first, row.losses, row.wins] += row.count
        played = +counts
        bots = sorted({bot for result in played for bot in result[:2]})
        index = {bot: number for number, bot in enumerate(bots)}
        rows = np.array(
            [(index[a], index[b], wins, losses, n) for (a, b, wins, losses), n in played.items()],
            dtype=np.intp,
        ).reshape(-1, 5)
        # Sums of floats depend on their order, so the rows get a fixed one.
        rows = rows[np.lexsort(rows.T)]
        wins, losses, count = rows[:, 2:].T.astype(np.float64)
        return cls(bots, rows[:, 0], rows[:, 1], wins, wins + losses, count)

    def per_bot(self, values: Floats, *, sign_for_second: int = 1) -> Floats:
        """For each bot, the sum of `values` over the rows that it is in."""
        size = len(self.bots)
        as_first: Floats = np.bincount(self.first, values, size).astype(np.float64)
        return as_first + sign_for_second * np.bincount(self.second, values, size)

    def groups(self) -> Indexes:
        """Each bot's connected group, numbered from the largest; among equals, by first name."""
        # Union-find on all rows at once. A group's root ends as its first bot.
        root = np.arange(len(self.bots))
        while not np.array_equal(a := root[self.first], b := root[self.second]):
            np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
            while not np.array_equal(root, root[root]):
                root = root[root]
        first_bot, labels, sizes = np.unique(root, return_inverse=True, return_counts=True)
        return np.argsort(np.lexsort((first_bot, -sizes)))[labels]
