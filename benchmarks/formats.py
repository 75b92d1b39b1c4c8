"""How often each format crowns the right bot, in simulated leagues of 60 whose truth is known.

The formats' own code pairs and ranks; only the matches are simulated, each independently.
Run from the repository's root: python benchmarks/formats.py --chart docs/images/formats.svg
"""

import argparse
import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from arena.values import EntrantStatus, Format, Settings
from arena_core.formats.interface import RoundInput
from arena_core.formats.registry import FORMATS
from arena_core.referee.totals import PairingResult, PairingTotals

ENTRANTS = 60
TABLES = 15
BUDGETS = (2400, 3600)
BASELINE_LEAGUES = 200
"""Swiss and the round robin are played in the first so many leagues of each question."""
BOTS = [f"bot{number}" for number in range(ENTRANTS)]
IDS = {bot: number for number, bot in enumerate(BOTS)}


@dataclass(frozen=True)
class Question:
    title: str
    leagues: int
    spread_elo: float = 100
    circle_elo: float = 0
    """The most that one bot's style gains or loses against another's."""
    places: int = 1


QUESTIONS = (
    Question("The best bot", 784),
    Question("The top three, in order", 112, places=3),
    Question("The best of near equals", 112, spread_elo=25),
    Question("The best, with circles", 112, circle_elo=100),
)


class League:
    """The best bot is the one that would win most against the whole field."""

    def __init__(self, question: Question, random: np.random.Generator) -> None:
        elo = random.normal(0, question.spread_elo, ENTRANTS)
        style = random.uniform(0, 2 * math.pi, ENTRANTS)
        lead = elo[:, None] - elo + question.circle_elo * np.sin(style[:, None] - style)
        self._chances, self._random = 1 / (1 + 10 ** (-lead / 400)), random
        self._top = [BOTS[n] for n in np.argsort(-self._chances.sum(axis=1))[: question.places]]
        self.ending = ""
        """Why the latest tournament ended, if its format says."""

    def play(self, settings: Settings, earlier: RoundInput | None = None) -> RoundInput:
        """A whole tournament, or the rest of an `earlier` one under other settings."""
        format = FORMATS[settings.format]
        rounds = format.length(settings, ENTRANTS)
        first = RoundInput(settings, 1, rounds, IDS, frozenset(BOTS), (), tables=TABLES)
        before = replace(earlier or first, settings=settings)
        while not format.is_over(before):
            paired, plan = format.pair(before)
            self.ending = paired.ending
            if paired.ending:
                break
            results = (*before.results, *self._results(paired.pairs, settings.boards))
            before = replace(before, round=before.round + 1, results=results, plan=plan)
        return before

    def is_right(self, end: RoundInput) -> bool:
        statuses = dict.fromkeys(BOTS, EntrantStatus.ACTIVE)
        standings = FORMATS[end.settings.format].rank(statuses, end.results)
        return [line.bot for line in standings[: len(self._top)]] == self._top

    def _results(self, pairs: tuple[tuple[int, int], ...], boards: int) -> list[PairingResult]:
        chances = self._chances[tuple(np.transpose(pairs))]
        by_board = self._random.binomial(2, chances[:, None], (len(pairs), boards)).tolist()
        return [
            PairingResult(BOTS[first], BOTS[second], _totals(wins))
            for (first, second), wins in zip(pairs, by_board, strict=True)
        ]


def _totals(wins_by_board: list[int]) -> PairingTotals:
    matches, won = 2 * len(wins_by_board), sum(wins_by_board)
    return PairingTotals(
        matches=matches,
        difference=2 * won - matches,
        split=wins_by_board.count(1),
        first_wins=won,
        second_wins=matches - won,
        first_sweeps=wins_by_board.count(2),
        second_sweeps=wins_by_board.count(0),
    )


@dataclass
class Findings:
    leagues: int = 0
    right: defaultdict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    """By format and number of matches: whether it was right in each league."""
    verdicts: list[tuple[int, bool]] = field(default_factory=list)
    """For each league that was settled at 95%: the matches that took, and whether it was right."""

    def add(self, league: League, places: int) -> None:
        def record(end: RoundInput) -> None:
            label = FORMATS[end.settings.format].label.capitalize()
            self.right[f"{label}, {_matches(end):,}"].append(league.is_right(end))

        self.leagues += 1
        if self.leagues <= BASELINE_LEAGUES:
            record(league.play(Settings()))
            record(league.play(Settings(format=Format.ROUND_ROBIN, boards=10)))
        # Pairing doesn't depend on the confidence, nor at these sizes on the budget, so one
        # tournament that is played on past each of its endings shows them all.
        end, settled = None, False
        for budget in BUDGETS:
            settings = Settings(format=Format.ADAPTIVE, matches=budget, places=places)
            if not settled:
                end = league.play(settings, end)
                if settled := "settled" in league.ending:
                    self.verdicts.append((_matches(end), league.is_right(end)))
            if settled:
                end = league.play(replace(settings, confidence=1), end)
            assert end is not None
            record(end)


def _matches(end: RoundInput) -> int:
    return sum(result.totals.matches for result in end.results)


def share(hits: list[bool]) -> str:
    """A percentage and its standard error."""
    if not hits:
        return "–"
    mean = sum(hits) / len(hits)
    return f"{100 * mean:.1f}% ± {100 * math.sqrt(mean * (1 - mean) / len(hits)):.1f}"


def table(found: dict[str, Findings]) -> str:
    columns = list(found.values())
    rows = [["Format, matches", *found], ["---"] * (1 + len(found))]
    rows += [[name, *(share(each.right[name]) for each in columns)] for name in columns[0].right]
    settled, took, right = [f"Settled at 95% by {BUDGETS[-1]:,}"], ["… after"], ["… and right"]
    for each in columns:
        settled.append(f"{len(each.verdicts):,} of {each.leagues:,}")
        took.append(f"{np.mean([n for n, _ in each.verdicts]):,.0f}" if each.verdicts else "–")
        right.append(share([hit for _, hit in each.verdicts]))
    return "\n".join(f"| {' | '.join(row)} |" for row in (*rows, settled, took, right))


def chart(found: dict[str, Findings]) -> str:
    """A panel of bars for each question, as SVG."""
    parts = []
    for number, (title, findings) in enumerate(found.items()):
        x, y = 20 + 400 * (number % 2), 70 + 150 * (number // 2)
        parts.append(f'<text x="{x}" y="{y}" font-weight="bold">{title}</text>')
        for row, (name, hits) in enumerate(findings.right.items()):
            mean, top = sum(hits) / len(hits), y + 12 + 26 * row
            colour = "#1b7f5c" if name.startswith("Adaptive") else "#9aa3ab"
            bar = f'<rect x="{x + 150}" y="{top}" height="20"'
            parts += [
                f'<text x="{x}" y="{top + 15}">{name}</text>',
                f'{bar} width="180" fill="#eef0f2"/>',
                f'{bar} width="{180 * mean:.1f}" fill="{colour}"/>',
                f'<text x="{x + 368}" y="{top + 15}" text-anchor="end">{mean:.0%}</text>',
            ]
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 810 355" width="810" '
            'font-family="sans-serif" font-size="13" fill="#1c2126">',
            '<rect width="810" height="355" fill="#fff"/>',
            '<text x="20" y="32" font-size="16" font-weight="bold">'
            f"How often each format, with so many matches, is right about {ENTRANTS} bots</text>",
            *parts,
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of leagues")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--chart", type=Path, help="where to write an SVG chart")
    options = parser.parse_args()
    found = {question.title: Findings() for question in QUESTIONS}
    for number, question in enumerate(QUESTIONS):
        for league in range(math.ceil(question.leagues * options.scale)):
            random = np.random.default_rng([options.seed, number, league])
            found[question.title].add(League(question, random), question.places)
    print(table(found))
    if options.chart:
        options.chart.write_text(chart(found), encoding="utf-8")


if __name__ == "__main__":
    main()
