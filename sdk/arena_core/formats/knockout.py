"""Single elimination on a fixed, seeded bracket. See docs/organiser/knockout.md."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from arena.values import EntrantStatus, Settings, Standing
from arena_core.formats import standings
from arena_core.formats.interface import Round, RoundInput, TournamentFormat, mispaired
from arena_core.formats.knockout_tree import knockout_rounds, ties_by_round, tree
from arena_core.referee.totals import PairingResult


class Knockout(TournamentFormat):
    label = "knockout"
    late_entry_refusal = "a knockout's bracket is fixed when it starts."
    own_settings: Collection[str] = ("third_place", "more_boards", "extra_boards", "embargo")
    refused_settings: Mapping[str, str] = {
        "rounds": "a knockout has as many rounds as its field needs"
    }
    eliminates = True

    def settings_refusal(self, settings: Settings) -> str | None:
        if settings.embargo and settings.pause_s:
            return "under embargo, nobody sees a round until it is revealed. Leave out pause_s."
        return None

    def length(self, settings: Settings, entrants: int) -> int:
        return knockout_rounds(entrants)

    def pair(self, before: RoundInput) -> tuple[Round, Sequence[Round]]:
        if self.is_over(before):
            return Round((), (), "it ended early, as all who were due to play had left"), ()
        return _due(before), ()

    def check_round(self, before: RoundInput, paired: Round) -> None:
        due = _due(before)
        if paired.pairs != due.pairs or sorted(paired.byes) != sorted(due.byes):
            raise mispaired(before, paired, due)

    def audit(self, rounds: Iterable[tuple[RoundInput, Round]]) -> Iterable[str]:
        return ()  # `check_round` leaves nothing open

    def boards(self, settings: Settings, round: int, rounds: int) -> int:
        return settings.boards + (round - 1) * settings.more_boards

    def extra_boards(self, settings: Settings, round: int, rounds: int) -> int:
        if settings.extra_boards is None:
            return self.boards(settings, round, rounds)
        return settings.extra_boards

    def planned_matches(self, settings: Settings, paired: int, rounds_left: int, field: int) -> int:
        """Before the start. From then on, the bracket gives the number."""
        sizes = ties_by_round(field, third_place=settings.third_place)[:rounds_left]
        return sum(2 * n * self.boards(settings, r, len(sizes)) for r, n in enumerate(sizes, 1))

    def likely_pairings(self, settings: Settings, entrants: int, tables: int) -> list[int]:
        """A longer tie counts as several of the first round's."""
        sizes = ties_by_round(entrants, third_place=settings.third_place)
        boards = (self.boards(settings, r, len(sizes)) for r in range(1, len(sizes) + 1))
        return [math.ceil(n * b / settings.boards) for n, b in zip(sizes, boards, strict=True)]

    def is_over(self, before: RoundInput) -> bool:
        return _due(before) == Round((), ())

    def rank(
        self, entrants: Mapping[str, EntrantStatus], results: Sequence[PairingResult]
    ) -> list[Standing]:
        """By the rounds that each got through, which are its points."""
        through, third, beaten = Counter[str | None](), None, set()
        for node in tree(list(entrants), results, third_place=True):
            if node.third_place:
                third = node.winner
            else:
                through[node.winner] += 1
                beaten.add(node.loser)

        def progress(bot: str) -> tuple[int, ...]:
            eligible = entrants[bot] is not EntrantStatus.DISQUALIFIED
            still_in = entrants[bot] is EntrantStatus.ACTIVE and bot not in beaten
            return eligible, through[bot], bot == third, still_in

        lines = {line.bot: line for line in standings.rank(entrants, results)}
        places: dict[tuple[int, ...], int] = {}
        return [
            replace(
                lines[bot],
                rank=places.setdefault(progress(bot), place),
                points=float(through[bot]),
                buchholz=0.0,
            )
            for place, bot in enumerate(sorted(entrants, key=progress, reverse=True), 1)
        ]


def _due(before: RoundInput) -> Round:
    """An entrant whose opponent has left, or never was, has a bye."""
    seeds = {bot: seed for seed, bot in enumerate(before.ids)}
    pairs, byes = [], []
    for node in tree(list(seeds), before.results, third_place=before.settings.third_place):
        present = [bot for bot in node.sides if bot is not None and bot in before.active]
        if node.round == before.round:
            match [before.ids[bot] for bot in sorted(present, key=seeds.__getitem__)]:
                case [first, second]:
                    pairs.append((first, second))
                case [alone]:
                    byes.append(alone)
    return Round(tuple(pairs), tuple(byes))
