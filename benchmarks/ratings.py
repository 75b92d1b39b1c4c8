"""Time the rating fit, beside one plain inversion of a matrix with a row for each bot.

Run from the repository's root: python benchmarks/ratings.py
"""

import time
from random import Random

import numpy as np

from arena_core.ratings.elo import fit
from arena_core.ratings.results import BoardResults


def random_boards(bots: int, boards: int) -> list[BoardResults]:
    random = Random(0)
    truth = [random.gauss(1500, 200) for _ in range(bots)]
    rows = []
    for _ in range(boards):
        a, b = random.sample(range(bots), 2)
        chance = 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400))
        wins = sum(random.random() < chance for _ in range(2))
        rows.append(BoardResults(f"bot{a}", f"bot{b}", wins, 2 - wins, 1))
    return rows


def main() -> None:
    for bots, boards in (60, 3_000), (1_000, 50_000), (4_096, 200_000):
        rows = random_boards(bots, boards)
        started = time.perf_counter()
        fit(rows)
        fitting = time.perf_counter() - started
        matrix = np.eye(bots) + 1
        started = time.perf_counter()
        np.linalg.inv(matrix)
        ratio = fitting / (time.perf_counter() - started)
        print(f"{bots:,} bots, {boards:,} boards: {fitting:.2f} s, or {ratio:.1f} inversions")


if __name__ == "__main__":
    main()
