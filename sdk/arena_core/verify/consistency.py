"""Checks what a `tournament` line says in one field against what it says in another."""

from arena.values import BotKind, EntrantStatus, Pairing, TournamentState
from arena_core.base.names import kind_of
from arena_core.formats.registry import is_continuous
from arena_core.match_log.lines import LogHeader
from arena_core.match_log.validation import InconsistentLogError

STATUS_AFTER = {
    "late-entry": EntrantStatus.ACTIVE,
    "withdraw": EntrantStatus.WITHDRAWN,
    "disqualify": EntrantStatus.DISQUALIFIED,
}
"""By the kind of an act, for the entrant that is its subject."""
_OUT = (EntrantStatus.WITHDRAWN, EntrantStatus.DISQUALIFIED)


def check_consistency(header: LogHeader) -> None:
    _check_state(header)
    _check_entrants(header)
    for pairing in header.pairings:
        _check_conditions(header, pairing)


def _check_state(header: LogHeader) -> None:
    state, has_cancel = header.state, any(act.kind == "cancel" for act in header.acts)
    if header.secret and not state.over:
        raise InconsistentLogError(f"the tournament is {state}, but its secret is revealed")
    if header.pairings and state is TournamentState.OPEN:
        raise InconsistentLogError("the tournament is open, but it has pairings")
    # The arena cancels, with no act, a scheduled tournament that can't start.
    if has_cancel != (state is TournamentState.CANCELLED) and (has_cancel or header.pairings):
        raise InconsistentLogError(
            f"the tournament is {state}, but {'an' if has_cancel else 'no'} act cancels it"
        )


def _check_entrants(header: LogHeader) -> None:
    if len({each.bot for each in header.entrants}) != len(header.entrants):
        raise InconsistentLogError("an entrant is listed twice")
    paired, continuous = bool(header.pairings), is_continuous(header.settings)
    # Round 1 drops whoever had left. Until then, a team comes and goes with no act.
    acts = [a for a in header.acts if (a.round > 0 if paired else a.kind == "disqualify")]
    if continuous:  # which drops nobody
        acts, paired = [a for a in header.acts if a.round > 0 or a.kind == "disqualify"], False
    # An act from before entries closed names a hosted bot without its version.
    left = {
        a.subject.partition("@")[0]: STATUS_AFTER[a.kind] for a in acts if a.kind in STATUS_AFTER
    }
    for entrant in header.entrants:
        bot, status = entrant.bot, entrant.status
        if status is EntrantStatus.REPLACED:
            if not continuous:
                raise InconsistentLogError(f"{bot} is replaced, which only a ladder allows")
            continue
        recorded = left.get(bot.partition("@")[0])
        if recorded not in (None, status):
            raise InconsistentLogError(f"{bot} is {status}, but the acts leave it {recorded}")
        needs_act = status in (_OUT if paired else [EntrantStatus.DISQUALIFIED])
        if needs_act and recorded is None:
            raise InconsistentLogError(f"{bot} is {status}, but no act records that")


def _check_conditions(header: LogHeader, pairing: Pairing) -> None:
    place = f"round {pairing.round}, pairing {pairing.pairing}"
    remote = BotKind.REMOTE in map(kind_of, pairing.entrants)
    if pairing.duplicate == remote:
        raise InconsistentLogError(f"{place}: duplicate is for pairings with no remote bot")
    if remote and header.settings.partner is None and not pairing.on_honour:
        raise InconsistentLogError(f"{place}: a remote bot partners itself, so it is on_honour")


def check_seeding(header: LogHeader) -> None:
    seeds = [each.seed for each in header.entrants]
    if (
        header.pairings
        and not is_continuous(header.settings)
        and seeds != list(range(1, len(seeds) + 1))
    ):
        raise InconsistentLogError("the entrants are not seeded 1, 2, 3…")
