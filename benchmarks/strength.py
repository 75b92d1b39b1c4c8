"""Measure the house bots against each other, on duplicate boards with seeds from 0.

Run from the repository's root: python benchmarks/strength.py [PART ...] [--scale N] [--think-ms N]

Each part takes up to a few minutes of one core. Intervals are 95%, over boards, as the two halves
of a board share their cards. A tied deal is not a deal won.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from types import ModuleType

from scipy import stats

from scopone import Clock, Deal, Move, Player, Rules, View, play_deal, play_match
from scopone.bots import HOUSE, master, search

AUTOMATIC, TRADITIONAL = Rules.named("automatic"), Rules.named("traditional")

Maker = Callable[[Random], Player]
Contest = Callable[[Sequence[Player], int, int], bool]
"""Given the four players, a seed and a side: whether that side wins."""


def automatic_match(players: Sequence[Player], seed: int, side: int) -> bool:
    return play_match(players, seed, AUTOMATIC).winner == side


def traditional_match(players: Sequence[Player], seed: int, side: int) -> bool:
    return play_match(players, seed, TRADITIONAL).winner == side


def traditional_deal(players: Sequence[Player], seed: int, side: int) -> bool:
    points = play_deal(players, Deal.shuffled(seed, 0, TRADITIONAL)).points
    return points[side] > points[1 - side]


def counted(rng: Random) -> Player:
    return search.player(rng, iterations=4000)


def timed(rng: Random) -> Player:
    """house/search at 100 ms a move, of CPU time as on a server."""
    clock = Clock(move_ms=100, bank_ms=0)
    return lambda view: search.play(replace(view, clock=clock), rng, timer=time.process_time)


class Metered:
    """A house bot that thinks for `think_ms` of CPU time, with the time that it really took."""

    def __init__(self, bot: ModuleType, think_ms: int) -> None:
        bot.player(Random(0))  # compiles
        self._bot = bot
        self._clock = Clock(move_ms=2 * think_ms, bank_ms=0)  # Both bots use half of their clock.
        self.spent_ms: list[float] = []

    def __call__(self, rng: Random) -> Player:
        def play(view: View) -> Move:
            if len(view.legal) == 1:
                return view.legal[0]
            view, began = replace(view, clock=self._clock), time.thread_time()
            move: Move = self._bot.play(view, rng, timer=time.thread_time)
            self.spent_ms.append(1000 * (time.thread_time() - began))
            return move

        return play


def shares_won(contest: Contest, ours: Maker, theirs: Maker, boards: float) -> list[float]:
    def won(seed: int, side: int) -> bool:
        makers = [ours if seat % 2 == side else theirs for seat in range(4)]
        players = [make(Random(4 * seed + seat)) for seat, make in enumerate(makers)]
        return contest(players, seed, side)

    return [(won(seed, 0) + won(seed, 1)) / 2 for seed in range(round(boards))]


def report(title: str, shares: Sequence[float], target: float) -> None:
    mean = statistics.mean(shares)
    error = stats.t.ppf(0.975, len(shares) - 1) * stats.sem(shares)
    verdict = "met" if mean >= target else "not met"
    if abs(mean - target) < error:
        verdict += ", but within the interval"
    print(f"{title}: {mean:.1%} ± {error:.1%} of {2 * len(shares):,}", end="")
    print(f" (target {target:.0%}: {verdict})", flush=True)


def greedy_part(scale: float) -> None:
    shares = shares_won(automatic_match, HOUSE["greedy"], HOUSE["random"], 5000 * scale)
    report("greedy against random, automatic matches", shares, 0.88)


def automatic_part(scale: float) -> None:
    shares = shares_won(automatic_match, counted, HOUSE["greedy"], 250 * scale)
    report("search at 4,000 iterations against greedy, automatic matches", shares, 0.78)


def traditional_part(scale: float) -> None:
    shares = shares_won(traditional_deal, counted, HOUSE["greedy"], 500 * scale)
    report("search at 4,000 iterations against greedy, traditional deals", shares, 0.60)


def timed_part(scale: float) -> None:
    for contest, name, boards in (
        (automatic_match, "automatic matches", 40 * scale),
        (traditional_deal, "traditional deals", 40 * scale),
    ):
        slow, quick = (shares_won(contest, by, HOUSE["greedy"], boards) for by in (timed, counted))
        gains = [one - other for one, other in zip(slow, quick, strict=True)]
        print(f"search at 100 ms against greedy, {name}: {statistics.mean(slow):.1%}")
        report("  more than at 4,000 iterations on the same cards", gains, 0)


def master_part(scale: float, think_ms: int) -> None:
    for contest, name, target in (
        (automatic_match, "automatic", 0.55),
        (traditional_match, "traditional", 0.60),
    ):
        ours, theirs = Metered(master, think_ms), Metered(search, think_ms)
        shares = shares_won(contest, ours, theirs, 500 * scale)
        report(f"master against search at {think_ms} ms, {name} matches", shares, target)
        spent = (statistics.mean(bot.spent_ms) for bot in (ours, theirs))
        print("  CPU time for a choice: {:.2f} ms against {:.2f} ms".format(*spent), flush=True)


def main() -> None:
    parts: dict[str, Callable[[float], None]] = {
        "greedy": greedy_part,
        "automatic": automatic_part,
        "traditional": traditional_part,
        "timed": timed_part,
        "master": lambda scale: master_part(scale, options.think_ms),
    }
    parser = argparse.ArgumentParser(description="Measure the house bots against each other.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default, all")
    parser.add_argument("--scale", type=float, default=1, help="play this many times the boards")
    parser.add_argument("--think-ms", type=int, default=1, help="for a choice, in the master part")
    options = parser.parse_args()
    if not set(options.parts) <= parts.keys() or not 0.05 <= options.scale <= 1000:
        parser.error(f"choose parts from {', '.join(parts)}, and a scale from 0.05 to 1000")
    if options.think_ms < 1:
        parser.error("--think-ms is at least 1")
    for name in options.parts or parts:
        parts[name](options.scale)


if __name__ == "__main__":
    main()
