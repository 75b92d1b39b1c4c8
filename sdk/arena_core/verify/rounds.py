"""Checks the rounds of a `tournament` line against its entrants, acts and format."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

from arena.values import Act, EntrantStatus, Pairing, PairingState, TournamentState
from arena_core.formats.interface import Round, RoundInput
from arena_core.formats.registry import FORMATS
from arena_core.match_log.lines import LogHeader
from arena_core.match_log.validation import (
    InconsistentLogError,
)
from arena_core.referee.totals import PairingResult, PairingTotals
from arena_core.verify.consistency import STATUS_AFTER
from arena_core.verify.open_rounds import check_open_rounds


def logged_rounds(header: LogHeader) -> Iterator[tuple[RoundInput, Round]]:
    """Each round, with what it was paired from. Raises if a result could be hidden or added."""
    if FORMATS[header.settings.format].continuous:
        check_open_rounds(header)  # which were not paired as wholes
        return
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

    format, latest, fields = FORMATS[header.settings.format], len(numbers), _fields(header)
    by_seed = sorted(header.entrants, key=lambda each: each.seed or 0)
    ids = {entrant.bot: place for place, entrant in enumerate(by_seed)}
    starters = next(fields)
    # Not `header.rounds`, which an early finish shortens.
    due = format.length(header.settings, len(starters))
    before = RoundInput(header.settings, 1, due, ids, starters, ())
    for number in range(1, latest + 1):
        _check_pairings(header, number, pairings[number], is_latest=number == latest)
        results = [PairingResult(bot, None, PairingTotals()) for bot in byes[number]]
        results += map(_listed_result, pairings[number])
        _check_field(before, results)
        pairs = tuple((ids[r.first], ids[r.second]) for r in results if r.second is not None)
        paired = Round(pairs, tuple(ids[bot] for bot in byes[number]))
        yield before, paired
        due = format.revised_length(before, paired)
        so_far = (*before.results, *results)
        before = RoundInput(header.settings, number + 1, due, ids, next(fields), so_far)

    # With no round paired, `rounds` is still the length that the settings give.
    never_paired = not latest and sum(e.status is EntrantStatus.ACTIVE for e in header.entrants) < 2
    if header.state is TournamentState.FINISHED and latest != header.rounds and not never_paired:
        raise InconsistentLogError(f"{header.rounds} rounds were played, but {latest} are listed")
    may_stop = len(before.active) < 2 or format.stops_early or format.is_over(before)
    stopped_early = header.rounds < due and may_stop
    if latest and header.rounds != due and not stopped_early:
        raise InconsistentLogError(f"rounds is {header.rounds}, but should be {due}")


def _listed_result(pairing: Pairing) -> PairingResult:
    (first, second), (won, lost) = pairing.entrants, pairing.wins
    return PairingResult(first, second, PairingTotals(first_wins=won, second_wins=lost))


def _fields(header: LogHeader) -> Iterator[frozenset[str]]:
    """Who was in for each round, without end. An act counts from the next round."""
    changes: defaultdict[int, list[Act]] = defaultdict(list)
    came_late: dict[str, bool] = {}
    for act in header.acts:
        if act.round > 0 and act.kind in STATUS_AFTER:
            changes[act.round].append(act)
            came_late.setdefault(act.subject, _is_entry(act))
    field = {each.bot for each in header.entrants if not came_late.get(each.bot)}
    for number in itertools.count(1):
        yield frozenset(field)
        for act in changes[number]:
            if _is_entry(act):
                field.add(act.subject)
            else:
                field.discard(act.subject)


def _is_entry(act: Act) -> bool:
    return STATUS_AFTER[act.kind] is EntrantStatus.ACTIVE


def _check_pairings(
    header: LogHeader, round: int, pairings: list[Pairing], *, is_latest: bool
) -> None:
    if [each.pairing for each in pairings] != list(range(len(pairings))):
        raise InconsistentLogError(f"the pairings of round {round} are not numbered 0, 1, 2…")
    has_ended = header.state is TournamentState.FINISHED or not is_latest
    for each in pairings:
        if len(each.entrants) != 2 or len(each.wins) != 2:
            raise InconsistentLogError(
                f"round {round}, pairing {each.pairing} is malformed (entrants and wins are pairs)"
            )
        if has_ended and each.state is not PairingState.FINISHED:
            raise InconsistentLogError(
                f"round {round} is over, but pairing {each.pairing} is {each.state}"
            )


def _check_field(before: RoundInput, results: list[PairingResult]) -> None:
    paired = {bot for each in results for bot in (each.first, each.second) if bot is not None}
    if outside := (paired - before.active) | (paired - before.ids.keys()):
        raise InconsistentLogError(
            f"{min(outside)} is paired in round {before.round} without being in it"
        )
    if unlisted := before.active - before.ids.keys():
        raise InconsistentLogError(f"{min(unlisted)} entered late, but is not among the entrants")
    if len(before.active) < 2:
        raise InconsistentLogError(f"round {before.round} has fewer than two entrants")
