"""The table: points, tie-breaks and ranks. See docs/organiser/tournaments.md."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace

from arena.values import EntrantStatus, Standing
from arena_core.formats.interface import Contender
from arena_core.referee.totals import PairingTotals


@dataclass(frozen=True, slots=True)
class PairingResult:
    """A finished pairing; a bye has no `second`."""

    first: str
    second: str | None
    totals: PairingTotals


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


def forms(entrants: Iterable[str], results: Iterable[PairingResult]) -> dict[str, EntrantResults]:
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
            form = by_bot[bot]
            form.opponents.append(opponent)
            form.absences.append(absent == t.matches)
            form.won += wins > losses
            form.drawn += wins == losses > 0  # two absentees have not drawn: both have lost
            form.matches += t.matches
            form.matches_won += wins
            form.difference += difference
            form.faults += faults
    return by_bot


def contenders(
    ids: Mapping[str, int], active: Container[str], results: Iterable[PairingResult]
) -> tuple[Contender, ...]:
    """The field to pair. `ids` has everyone who was ever in, by seed."""
    return tuple(
        Contender(ids[bot], seed, form.points, tuple(ids[o] for o in form.opponents), form.byes)
        for seed, (bot, form) in enumerate(forms(ids, results).items())
        if bot in active
    )


def rank(entrants: Mapping[str, EntrantStatus], results: Iterable[PairingResult]) -> list[Standing]:
    """The table, best first. Entrants level on everything share a rank, in the order given."""
    by_bot = forms(entrants, results)
    lines = [
        Standing(
            rank=0,
            bot=bot,
            points=form.points,
            buchholz=float(sum(by_bot[opponent].points for opponent in form.opponents)),
            matches_won=form.matches_won,
            difference=form.difference,
            matches=form.matches,
            won=form.won,
            drawn=form.drawn,
            lost=len(form.opponents) - form.won - form.drawn,
            byes=form.byes,
            faults=form.faults,
            status=entrants[bot],
        )
        for bot, form in by_bot.items()
    ]
    lines.sort(key=_merit, reverse=True)
    places: dict[tuple[float, ...], int] = {}
    return [
        replace(line, rank=places.setdefault(_merit(line), place))
        for place, line in enumerate(lines, 1)
    ]


def _merit(line: Standing) -> tuple[float, ...]:
    eligible = line.status is not EntrantStatus.DISQUALIFIED
    return eligible, line.points, line.buchholz, line.matches_won, line.difference
