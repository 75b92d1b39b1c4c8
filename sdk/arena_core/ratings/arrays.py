"""Results as arrays, in one form whatever order they came in."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from arena_core.ratings.results import BoardResults

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]


@dataclass(frozen=True)
class ResultArrays:
    """One row for each pair of bots and result: `count` boards of `matches`, with `wins`."""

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
        totals = np.zeros(len(self.bots))
        np.add.at(totals, self.first, values)
        np.add.at(totals, self.second, sign_for_second * values)
        return totals

    def laplacian(self, weights: Floats, ridge: float) -> "sparse.csr_array[np.float64]":
        """The Laplacian of the graph of meetings, with `ridge` added along its diagonal."""
        each = np.arange(len(self.bots))
        values = np.concatenate([-weights, -weights, self.per_bot(weights) + ridge])
        rows = np.concatenate([self.first, self.second, each])
        columns = np.concatenate([self.second, self.first, each])
        return sparse.csr_array((values, (rows, columns)))

    def groups(self) -> Indexes:
        """Each bot's connected group, numbered from the largest; among equals, by first name."""
        _, labels = connected_components(self.laplacian(self.count, 0.0), directed=False)
        _, first_bot, sizes = np.unique(labels, return_index=True, return_counts=True)
        return np.argsort(np.lexsort((first_bot, -sizes)))[labels]
