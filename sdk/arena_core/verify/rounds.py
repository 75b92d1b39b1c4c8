"""Holds the rounds of a `tournament` line to its entrants and acts: who played, and when."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from arena.values import Act, EntrantStatus, Format, Pairing, PairingState, TournamentState
from arena_core.formats.length import rounds_for
from arena_core.match_log.lines import LogHeader
from arena_core.match_log.replay import InconsistentLogError

_ENTRY = "late-entry"
_EXITS = ("withdraw", "disqualify")


@dataclass(frozen=True)
class LoggedRound:
    number: int
    field: frozenset[str]
    pairings: tuple[Pairing, ...]
    """Top table first."""
    byes: tuple[str, ...]


def checked_rounds(header: LogHeader) -> list[LoggedRound]:
    """The rounds, in order. Raises WrongError if a result could be hidden or added among them."""
    _check_entrants(header)
    pairings: defaultdict[int, list[Pairing]] = defaultdict(list)
    byes: defaultdict[int, list[str]] = defaultdict(list)
    for pairing in sorted(header.pairings, key=lambda each: each.pairing):
        pairings[pairing.round].append(pairing)
    for bye in header.byes:
        byes[bye.round].append(bye.bot)
    numbers = {*pairings, *byes}
    for number in numbers:
        if not 1 <= number <= min(header.rounds, len(numbers)):
            raise InconsistentLogError(
                f"the rounds don't run from 1 to {header.rounds}: one is {number}"
            )

    latest, fields, rounds = len(numbers), _fields(header), []
    for number in range(1, latest + 1):
        round = LoggedRound(number, next(fields), tuple(pairings[number]), tuple(byes[number]))
        _check_tables(header, round, is_latest=number == latest)
        _check_field(header, round)
        rounds.append(round)
    if header.state is TournamentState.FINISHED and latest != header.rounds:
        raise InconsistentLogError(f"{header.rounds} rounds were played, but {latest} are listed")
    if rounds:
        due = rounds_for(header.settings, len(rounds[0].field))
        if header.rounds > due or (header.rounds < due and len(next(fields)) >= 2):
            raise InconsistentLogError(f"rounds is {header.rounds}, but should be {due}")
    return rounds


def _fields(header: LogHeader) -> Iterator[frozenset[str]]:
    """Who was in for each round, without end. An act counts from the next round."""
    changes: defaultdict[int, list[Act]] = defaultdict(list)
    came_late: dict[str, bool] = {}
    for act in header.acts:
        if act.round > 0 and act.kind in (_ENTRY, *_EXITS):
            changes[act.round].append(act)
            came_late.setdefault(act.subject, act.kind == _ENTRY)
    field = {each.bot for each in header.entrants if not came_late.get(each.bot)}
    for number in itertools.count(1):
        yield frozenset(field)
        for act in changes[number]:
            if act.kind == _ENTRY:
                field.add(act.subject)
            else:
                field.discard(act.subject)


def _check_entrants(header: LogHeader) -> None:
    if len({each.bot for each in header.entrants}) != len(header.entrants):
        raise InconsistentLogError("an entrant is listed twice")
    # An act from before entries closed names a hosted bot without its version.
    recorded = {act.subject.partition("@")[0] for act in header.acts if act.kind == "disqualify"}
    for entrant in header.entrants:
        is_recorded = entrant.bot.partition("@")[0] in recorded
        if entrant.status is EntrantStatus.DISQUALIFIED and not is_recorded:
            raise InconsistentLogError(f"{entrant.bot} is disqualified, but no act records that")


def _check_tables(header: LogHeader, round: LoggedRound, *, is_latest: bool) -> None:
    number, byes = round.number, len(round.byes)
    if [each.pairing for each in round.pairings] != list(range(len(round.pairings))):
        raise InconsistentLogError(f"the pairings of round {number} are not numbered 0, 1, 2…")
    if byes > 1 and header.settings.format is Format.SWISS:
        raise InconsistentLogError(
            f"round {number} has {byes} byes, and a Swiss round has at most 1"
        )
    has_ended = header.state is TournamentState.FINISHED or not is_latest
    for each in round.pairings:
        if has_ended and each.state is not PairingState.FINISHED:
            raise InconsistentLogError(
                f"round {number} is over, but pairing {each.pairing} is {each.state}"
            )


def _check_field(header: LogHeader, round: LoggedRound) -> None:
    """Everyone who was in has one pairing or bye, and nobody else has any."""
    places = Counter(bot for each in round.pairings for bot in each.entrants)
    places.update(round.byes)
    entered = {each.bot for each in header.entrants}
    for bot, count in places.items():
        if count > 1 or bot not in round.field or bot not in entered:
            problem = "twice" if count > 1 else "without being in it"
            raise InconsistentLogError(f"{bot} is paired in round {round.number} {problem}")
    if left_out := round.field - places.keys():
        raise InconsistentLogError(f"{min(left_out)} has no pairing or bye in round {round.number}")
    if len(round.field) < 2:
        raise InconsistentLogError(f"round {round.number} has fewer than two entrants")
