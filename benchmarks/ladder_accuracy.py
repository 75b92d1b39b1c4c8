"""How near a ladder's ratings come to the truth, in a simulated course.

Run from the repository's root: python -m benchmarks.ladder_accuracy [--leagues N] [--teams N]

The pairing, the running ratings and the fit are the product's own. Matches are independent, and
won with the chance that the true ratings give. Each week every team uploads a better version.
"""

import argparse
import statistics
from collections import deque
from dataclasses import dataclass
from random import Random

from arena_core.formats.continuous import OpenTables
from arena_core.formats.ladder import LadderPlay
from arena_core.formats.ladder_ratings import is_settled
from arena_core.ratings.results import MEAN_ELO, BoardResults
from arena_core.ratings.running import RunningScore
from arena_core.referee.totals import PairingTotals

_BOARDS = 5
_PAIRINGS_A_FIT = 100
_WEEKLY_GAIN_ELO = 40


@dataclass(frozen=True)
class SettledVersion:
    """A version as it stood when its line first stopped being provisional."""

    matches: int
    error: float
    error_at_rest: float
    """Later, when the whole ladder had settled."""


class SimulatedLadder:
    def __init__(self, seed: int, tables: int = 8) -> None:
        self.play, self.random, self.tables = LadderPlay(), Random(seed), tables
        self.truth = {self.play.anchor: MEAN_ELO}
        self.scores = {self.play.anchor: self.play.unplayed}
        self.boards: list[BoardResults] = []
        self._pairings = 0

    def upload(self, bot: str, version: int, elo: float) -> None:
        self.scores.pop(f"{bot}@{version - 1}", None)
        self.truth[f"{bot}@{version}"], self.scores[f"{bot}@{version}"] = elo, self.play.unplayed

    def run_until_idle(self) -> list[SettledVersion]:
        playing: deque[tuple[str, str]] = deque()
        first: dict[str, RunningScore] = {}
        while True:
            playing += self._choose(playing)
            if not playing:
                self._fit()
                playing += self._choose(playing)
            first = {b: own for b, own in self.scores.items() if is_settled(b, own)} | first
            if not playing:
                break
            self._finish(playing.popleft())
        del first[self.play.anchor]
        return [
            SettledVersion(
                own.matches, *(each.elo - self.truth[bot] for each in (own, self.scores[bot]))
            )
            for bot, own in first.items()
        ]

    def _choose(self, playing: deque[tuple[str, str]]) -> list[tuple[str, str]]:
        used = {bot.partition("/")[0]: float(own.matches) for bot, own in self.scores.items()}
        seed = self.random.getrandbits(64)
        now = OpenTables(self.scores, playing, used, self.tables, 2 * _BOARDS, seed)
        return self.play.choose(now)

    def _finish(self, pair: tuple[str, str]) -> None:
        chance = 1 / (1 + 10 ** ((self.truth[pair[1]] - self.truth[pair[0]]) / 400))
        won = [sum(self.random.random() < chance for _ in (0, 1)) for _ in range(_BOARDS)]
        self.boards += [BoardResults(*pair, n, 2 - n, won.count(n)) for n in set(won)]
        totals = PairingTotals(2 * _BOARDS, first_wins=sum(won), second_wins=2 * _BOARDS - sum(won))
        rated = self.play.after(pair, [self.scores[bot] for bot in pair], totals)
        for side, bot in enumerate(pair):
            self.scores[bot] = self.scores[bot].plus(totals, side).rated(rated[side])
        self._pairings += 1
        if self._pairings % _PAIRINGS_A_FIT == 0:
            self._fit()

    def _fit(self) -> None:
        for bot, strength in self.play.fit(self.boards, self.scores).items():
            self.scores[bot] = self.scores[bot].rated(strength)


def course(seed: int, teams: int, weeks: int, spread: float = 100) -> list[list[SettledVersion]]:
    """By week. The field starts level with the anchor, and gains on it."""
    ladder, found = SimulatedLadder(seed), []
    for week in range(weeks):
        for team in range(teams):
            elo = ladder.random.gauss(MEAN_ELO + _WEEKLY_GAIN_ELO * week, spread)
            ladder.upload(f"team{team}/bot", week + 1, elo)
        found.append(ladder.run_until_idle())
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--leagues", type=int, default=10)
    parser.add_argument("--teams", type=int, default=60)
    parser.add_argument("--weeks", type=int, default=6)
    options = parser.parse_args()
    leagues = [course(seed, options.teams, options.weeks) for seed in range(options.leagues)]
    print("| Week | Median matches to settle | Within ±50 then | At rest | Mean error |")
    print("|---|---|---|---|---|")
    for week, by_league in enumerate(zip(*leagues, strict=True), 1):
        versions = [each for league in by_league for each in league]
        matches = statistics.median(each.matches for each in versions)
        within = statistics.fmean(abs(each.error) <= 50 for each in versions)
        at_rest = statistics.fmean(abs(each.error_at_rest) <= 50 for each in versions)
        bias = statistics.fmean(each.error for each in versions)
        print(f"| {week} | {matches:.0f} | {within:.0%} | {at_rest:.0%} | {bias:+.0f} |")


if __name__ == "__main__":
    main()
