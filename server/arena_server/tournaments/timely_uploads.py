"""An upload counts from when it arrived, however long it then waits to be stored and tried."""

from datetime import datetime
from typing import Any

from sqlmodel import Session, col, select

from arena.bundles.packing import Packed
from arena.values import Caller, TournamentState, Version, VersionState
from arena_core.base.limits import Limits
from arena_server.store import versions
from arena_server.store.models import BotRow, TournamentRow, VersionRow
from arena_server.tournaments import entrant_versions, entries

_NOT_OVER = [state for state in TournamentState if not state.over]


def add(
    session: Session,
    name: str,
    packed: Packed,
    at: datetime,
    caller: Caller,
    limits: Limits,
    trial: dict[str, Any] | None = None,
) -> Version:
    """Stores an upload. If its files have passed before, it has no trial to wait for."""
    version = versions.add(session, name, packed, at, caller, limits, trial)
    if version.state is VersionState.PASSED:
        _, row = versions.find(session, f"{version.bot}@{version.number}", caller)
        _count(session, row, [at], limits)
    return version


def record_trial(
    session: Session, version_id: int, state: VersionState, detail: str, limits: Limits
) -> None:
    version = versions.advance(session, version_id, state, detail)
    if version is not None and state is VersionState.PASSED:
        # The same files may have been sent again during the trial, before the deadline or after.
        _count(session, version, [version.received_at, version.chosen_at], limits)


def _count(session: Session, version: VersionRow, sent: list[datetime], limits: Limits) -> None:
    """Brings it into the tournaments that have closed since it arrived, and are yet to pair."""
    bot = session.get_one(BotRow, version.bot_id)
    closed = select(TournamentRow).where(TournamentRow.entries_closed, TournamentRow.round == 0)
    for row in session.exec(closed.where(col(TournamentRow.state).in_(_NOT_OVER))).all():
        if in_time := [at for at in sent if row.closes_at and at <= row.closes_at]:
            entries.auto_enter_after_closing(session, row, bot, max(in_time), limits)
            entrant_versions.pin_if_later(session, row, version, max(in_time))
