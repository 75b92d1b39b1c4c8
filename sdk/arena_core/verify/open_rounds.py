"""Checks the rounds of a continuous tournament, which overlap and need not seat everyone."""

from collections import Counter, defaultdict

from arena.values import Act, EntrantStatus, Pairing, PairingState
from arena_core.formats.registry import continuous_play
from arena_core.match_log.lines import LogHeader, LogSelection
from arena_core.match_log.validation import InconsistentLogError
from arena_core.referee.secrets import ROUND_CAUSE
from arena_core.verify.consistency import STATUS_AFTER


def check_open_rounds(header: LogHeader) -> None:
    if header.byes or any(each.seed is not None for each in header.entrants):
        raise InconsistentLogError("a ladder has no byes and no seeding")
    _check_entrants(header)
    entrants, acts = {each.bot for each in header.entrants}, defaultdict[str, list[Act]](list)
    for act in header.acts:
        if act.kind in STATUS_AFTER and act.round:
            acts[_bot(act.subject)].append(act)
    own_secrets = {each.from_round for each in header.secrets if each.cause == ROUND_CAUSE}
    numbers: defaultdict[int, list[int]] = defaultdict(list)
    for each in header.pairings:
        place = f"round {each.round}, pairing {each.pairing}"
        if len({*each.entrants}) != 2 or len(each.entrants) != 2 or len(each.wins) != 2:
            raise InconsistentLogError(f"{place} is malformed (entrants and wins are pairs)")
        if each.round not in own_secrets:
            raise InconsistentLogError(f"round {each.round} has no secret of its own")
        if header.state.over and not each.state.ended:
            raise InconsistentLogError(f"the tournament is over, but {place} is {each.state}")
        if each.state is not PairingState.FINISHED and any(each.wins):
            raise InconsistentLogError(f"{place} is {each.state}, so it has no wins")
        for bot in each.entrants:
            if bot not in entrants or not _was_in(acts[_bot(bot)], each):
                raise InconsistentLogError(
                    f"{bot} is paired in round {each.round} without being in it"
                )
        numbers[each.round].append(each.pairing)
    selection = header.selection or LogSelection()
    lists_whole_rounds = selection.bot is None and selection.match_id is None
    for round, listed in numbers.items():
        due = range(len(listed)) if lists_whole_rounds else {*listed}
        if listed != sorted(due):
            raise InconsistentLogError(f"the pairings of round {round} are not numbered 0, 1, 2…")
    if header.selection is None and header.rounds != max(filter(None, own_secrets), default=0):
        raise InconsistentLogError(f"rounds is {header.rounds}, but that is not the latest round")


def _check_entrants(header: LogHeader) -> None:
    current = [each for each in header.entrants if each.status is not EntrantStatus.REPLACED]
    for bot, versions in Counter(_bot(each.bot) for each in current).items():
        if versions > 1:
            raise InconsistentLogError(f"{bot} has {versions} current versions")
    anchor = continuous_play(header.settings).anchor
    if header.selection is None and anchor not in {each.bot for each in current}:
        raise InconsistentLogError(f"{anchor} is not among the entrants")


def _was_in(acts: list[Act], pairing: Pairing) -> bool:
    """At some moment of the round. An act takes effect at once, so it can fall within one."""
    before = [STATUS_AFTER[act.kind] for act in acts if act.round < pairing.round]
    during = [STATUS_AFTER[act.kind] for act in acts if act.round == pairing.round]
    return not before or EntrantStatus.ACTIVE in (before[-1], *during)


def _bot(entrant: str) -> str:
    return entrant.partition("@")[0]
