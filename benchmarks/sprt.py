"""Count the matches that `arena match --sprt` needs, beside a sequential test of wins.

Run from the repository's root: python benchmarks/sprt.py [BOARDS]

Each pair of bots plays a pool of duplicate boards, whose means stand for the truth. Both tests are
then told the true difference, in their own unit, and have 5% errors. The arena's draws boards from
the pool. The other is Wald's exact test on single matches with fresh deals, each won with the
pool's win rate. Both are run many times, and their mean lengths compared.
"""

import math
import statistics
import sys
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from arena_core.ratings.sprt import SampleSums, Sprt, SprtVerdict
from scopone import SETTEBELLO, Move, Player, Rules, View, play_match
from scopone.bots import greedy

RUNS = 300
SWING = 30


class Board(NamedTuple):
    margin: int
    wins: int


def slipping(random: Random) -> Player:
    """Greedy, but for one move in 25 that it leaves to chance."""
    return lambda view: random.choice(view.legal) if random.random() < 0.04 else greedy.play(view)


def impatient(random: Random) -> Player:
    """Greedy, but it plays the settebello at the first chance."""

    def play(view: View) -> Move:
        return next((move for move in view.legal if move.card is SETTEBELLO), greedy.play(view))

    return play


def pool_of(weaker: Player, rules: Rules, size: int) -> list[Board]:
    pool = []
    for seed in range(size):
        first = play_match([greedy.play, weaker] * 2, seed, rules)
        second = play_match([weaker, greedy.play] * 2, seed, rules)
        margin = first.score[0] - first.score[1] + second.score[1] - second.score[0]
        pool.append(Board(margin, (first.winner == 0) + (second.winner == 1)))
    return pool


def by_margins(pool: Sequence[Board], margin: float, random: Random) -> tuple[int, bool]:
    """The matches played, and whether the better bot was found to be so."""
    test, sample = Sprt(margin, SWING), SampleSums()
    while (verdict := test.verdict(sample)) is SprtVerdict.UNDECIDED:
        sample = sample.plus(random.choice(pool).margin)
    return 2 * sample.count, verdict is SprtVerdict.BETTER


def by_wins(rate: float, random: Random) -> tuple[int, bool]:
    won, lost, llr, matches = math.log(2 * rate), math.log(2 - 2 * rate), 0.0, 0
    while abs(llr) < math.log(0.95 / 0.05):
        llr += won if random.random() < rate else lost
        matches += 1
    return matches, llr > 0


def ratio_in_theory(pool: Sequence[Board]) -> float:
    """A sequential test's length goes with its variance over the square of the difference."""
    margins = [board.margin for board in pool]
    mean, lead = statistics.fmean(margins), statistics.fmean(b.wins for b in pool) / 2 - 0.5
    variance = statistics.fmean((margin - mean) ** 2 for margin in margins)
    return (2 * variance / mean**2) / (0.25 / lead**2)


def compare(make: Callable[[Random], Player], rules: Rules, size: int) -> None:
    random = Random(0)
    pool = pool_of(make(random), rules, size)
    margin = statistics.fmean(board.margin for board in pool)
    rate = statistics.fmean(board.wins for board in pool) / 2
    print(f"greedy against {make.__name__}, {rules}: {margin:+.2f} a board, {rate:.1%} of matches")
    if margin <= 0 or rate <= 0.5:
        print("  too few boards to tell them apart")
        return
    lengths = []
    for name, runs in (
        ("margins of duplicate boards", [by_margins(pool, margin, random) for _ in range(RUNS)]),
        ("wins on fresh deals", [by_wins(rate, random) for _ in range(RUNS)]),
    ):
        lengths.append(statistics.fmean(matches for matches, _ in runs))
        missed = statistics.fmean(not found for _, found in runs)
        print(f"  {name}: {lengths[-1]:,.0f} matches, {missed:.1%} missed")
    # The pool is only a sample, so pools are drawn from it to see how far the ratio could be off.
    ratio, theory = lengths[0] / lengths[1], ratio_in_theory(pool)
    drawn = [ratio_in_theory(random.choices(pool, k=size)) / theory for _ in range(200)]
    low, *_, high = statistics.quantiles(drawn, n=40)
    print(f"  ratio {ratio:.2f} (95% interval {ratio * low:.2f} to {ratio * high:.2f})")


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 3000
    for rules in ("automatic", "traditional"):
        for make in (slipping, impatient):
            compare(make, Rules.named(rules), size)


if __name__ == "__main__":
    main()
