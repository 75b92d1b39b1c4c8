"""Standings: points, tie-breaks and ranks. See docs/organiser/tournaments.md."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from arena.values import EntrantStatus, Standing
from arena_core.referee.totals import PairingResult


@dataclass
class EntrantResults:
    """One entrant's results so far."""

    opponents: list[str] = field(default_factory=list)
    absences: list[bool] = field(default_factory=list)
    """For each pairing with an opponent: it was absent from every match."""
    won: int = 0
    drawn: int = 0
    byes: int = 0
    matches: int = 0
    matches_won: int = 0
    difference: int = 0
    faults: int = 0

    @property
    def points(self) -> float:
        return self.won + self.byes + self.drawn / 2


def results_by_entrant(
    entrants: Iterable[str], results: Iterable[PairingResult]
) -> dict[str, EntrantResults]:
    by_bot = {bot: EntrantResults() for bot in entrants}
    for result in results:
        t = result.totals
        if result.second is None:
            by_bot[result.first].byes += 1
            continue
        first = (t.first_wins, t.second_wins, t.difference, t.first_faults, t.first_absent)
        second = (t.second_wins, t.first_wins, -t.difference, t.second_faults, t.second_absent)
        for bot, opponent, (wins, losses, difference, faults, absent) in (
            (result.first, result.second, first),
            (result.second, result.first, second),
        ):
            own = by_bot[bot]
            own.opponents.append(opponent)
            own.absences.append(absent == t.matches)
            own.won += wins > losses
            own.drawn += wins == losses > 0  # two absentees have not drawn: both have lost
            own.matches += t.matches
            own.matches_won += wins
            own.difference += difference
            own.faults += faults
    return by_bot


def rank(entrants: Mapping[str, EntrantStatus], results: Iterable[PairingResult]) -> list[Standing]:
    """The standings, best first. Entrants level on everything share a rank, in the order given."""
    by_bot = results_by_entrant(entrants, results)
    lines = [
        Standing(
            rank=0,
            bot=bot,
            points=own.points,
            buchholz=float(sum(by_bot[opponent].points for opponent in own.opponents)),
            matches_won=own.matches_won,
            difference=own.difference,
            matches=own.matches,
            won=own.won,
            drawn=own.drawn,
            lost=len(own.opponents) - own.won - own.drawn,
            byes=own.byes,
            faults=own.faults,
            status=entrants[bot],
        )
        for bot, own in by_bot.items()
    ]
    lines.sort(key=_sort_key, reverse=True)
    places: dict[tuple[float, ...], int] = {}
    return [
        replace(line, rank=places.setdefault(_sort_key(line), place))
        for place, line in enumerate(lines, 1)
    ]


def _sort_key(line: Standing) -> tuple[float, ...]:
    eligible = line.status is not EntrantStatus.DISQUALIFIED
    return eligible, line.points, line.buchholz, line.matches_won, line.difference
