"""From what an upload asks for to the rules and clock of its trial."""

from dataclasses import replace

from sqlmodel import Session

from arena.errors import LimitError
from arena.values import Caller, ClockChoice, ClockKind, Role, Settings
from arena_core.base.limits import Limits
from arena_core.referee.plan import Timing
from arena_server.execution.trial import TrialConditions
from arena_server.store import tournaments
from arena_server.store.models import utc_now
from arena_server.tournaments.settings import checked
from arena_server.tournaments.team_clocks import (
    HIGHEST_TARGET,
    check_times,
    open_settings,
    with_clock,
)


def chosen_conditions(
    session: Session, tournament: str | None, choice: ClockChoice, caller: Caller, limits: Limits
) -> TrialConditions | None:
    """None if the upload asks for nothing."""
    if tournament is None and choice == ClockChoice():
        return None
    base = TrialConditions()
    if tournament is not None:
        settings = tournaments.find(session, tournament, coming=True).settings
        rules = replace(settings.rules, target=min(settings.rules.target, HIGHEST_TARGET))
        base = TrialConditions(rules, Timing.of(settings))
    chosen = checked(with_clock(Settings(**vars(base.timing)), choice), utc_now())
    offered = [Settings(), *open_settings(session)]
    if chosen.clock is ClockKind.CPU and caller.role is not Role.ORGANISER:
        # Sleep draws on no bank there, so each move can hold the table for far longer.
        offered = [each for each in offered if each.clock is ClockKind.CPU]
        if not offered:
            raise LimitError("a trial can use the cpu clock only while an open tournament does.")
    check_times(chosen, offered, caller, limits)
    # A bot can't tell a fixed pace from an empty bank, and the trial would only take longer.
    return TrialConditions(base.rules, replace(Timing.of(chosen), fixed_pace=False))
