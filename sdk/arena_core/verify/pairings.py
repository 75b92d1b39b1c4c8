"""Holds the rounds of a `tournament` line to the pairing rules: who met whom."""

from collections.abc import Iterator, Mapping, Sequence

from arena.values import Format
from arena_core.formats import swiss
from arena_core.formats.interface import Round
from arena_core.formats.length import rounds_for
from arena_core.formats.round_robin import pair_round_robin
from arena_core.formats.standings import PairingResult, contenders
from arena_core.match_log.lines import LogHeader
from arena_core.match_log.replay import InconsistentLogError
from arena_core.referee.totals import PairingTotals
from arena_core.verify.rounds import LoggedRound


def unconfirmed_rounds(header: LogHeader, rounds: Sequence[LoggedRound]) -> list[int]:
    """The rounds that only a plan could explain, and this version's plan doesn't.

    Raises WrongError for the first round that nothing could.
    """
    by_seed = sorted(header.entrants, key=lambda each: each.seed or 0)
    ids = {entrant.bot: place for place, entrant in enumerate(by_seed)}
    if header.settings.format is Format.SWISS:
        return list(_unconfirmed_swiss(header, rounds, ids))
    for each in rounds:
        starters = sorted(ids[bot] for bot in rounds[0].field)
        due = pair_round_robin(starters, {ids[bot] for bot in each.field}, each.number)
        if (paired := _as_paired(each, ids)).pairs != due.pairs or {*paired.byes} != {*due.byes}:
            raise _broken_rule(each.number, paired, due, list(ids))
    return []


def _unconfirmed_swiss(
    header: LogHeader, rounds: Sequence[LoggedRound], ids: Mapping[str, int]
) -> Iterator[int]:
    results: list[PairingResult] = []
    plan: Sequence[Round] = ()
    for each in rounds:
        field, paired = contenders(ids, each.field, results), _as_paired(each, ids)
        # Not `header.rounds`, which an early finish has cut since this round was paired.
        rounds_left = rounds_for(header.settings, len(rounds[0].field)) - each.number + 1
        due, plan = swiss.pair_swiss(field, rounds_left, plan)
        # The version that paired it may have broken a tie, or searched for a plan, another way.
        if paired != due and not swiss.is_best(field, paired):
            if not swiss.may_be_planned(field, rounds_left, paired):
                raise _broken_rule(each.number, paired, due, list(ids))
            yield each.number
        results += [PairingResult(bot, None, PairingTotals()) for bot in each.byes]
        for pairing in each.pairings:
            (first, second), (won, lost) = pairing.entrants, pairing.wins
            results.append(
                PairingResult(first, second, PairingTotals(first_wins=won, second_wins=lost))
            )


def _as_paired(round: LoggedRound, ids: Mapping[str, int]) -> Round:
    pairs = tuple((ids[a], ids[b]) for a, b in (each.entrants for each in round.pairings))
    return Round(pairs, tuple(ids[bot] for bot in round.byes))


def _broken_rule(
    number: int, paired: Round, due: Round, names: Sequence[str]
) -> InconsistentLogError:
    def opponents(round: Round) -> dict[int, str]:
        seated = {own: names[other] for pair in round.pairs for own, other in (pair, pair[::-1])}
        return seated | dict.fromkeys(round.byes, "a bye")

    expected = opponents(due)
    differences = (
        f"{names[own]} has {found}, where they give {expected.get(own, 'nothing')}"
        for own, found in opponents(paired).items()
        if found != expected.get(own)
    )
    difference = next(differences, "its tables or their sides are out of order")
    return InconsistentLogError(f"round {number} doesn't follow the pairing rules: {difference}")
