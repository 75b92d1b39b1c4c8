"""The uploads of hosted bots."""

import re
from datetime import datetime
from typing import Any

from sqlmodel import Session, col, func, select

from arena.bundles.packing import Packed
from arena.errors import InvalidError, NotFoundError, RefusedError
from arena.values import BotKind, Caller, Version, VersionState
from arena_core.base.limits import Limits
from arena_core.base.names import quoted
from arena_server.store import bots
from arena_server.store.models import BotRow, VersionRow, utc_now

PENDING = col(VersionRow.state).in_([state for state in VersionState if not state.settled])
_DETAIL_CHARS = 20_000


def add(
    session: Session,
    name: str,
    packed: Packed,
    at: datetime,
    caller: Caller,
    limits: Limits,
    trial: dict[str, Any] | None = None,
) -> Version:
    """The same files under other `trial` conditions are a new version: a verdict never changes."""
    bot = bots.find_or_add(session, name, caller, limits, BotKind.HOSTED)
    same = select(VersionRow).where(VersionRow.bot_id == bot.id, VersionRow.sha256 == packed.sha256)
    same = same.where(VersionRow.state != VersionState.FAILED).order_by(col(VersionRow.number))
    row = next(
        (each for each in session.exec(same).all() if trial in (None, each.trial_json)), None
    )
    if row is None:
        latest = _latest(session, bot)
        row = VersionRow(
            bot_id=bot.id,
            number=latest.number + 1 if latest else 1,
            state=VersionState.QUEUED,
            runtime=packed.manifest.runtime,
            sha256=packed.sha256,
            size=packed.size,
            trial_json=trial,
            received_at=at,
            chosen_at=at,
        )
        session.add(row)
    row.chosen_at = at
    _update_current(session, bot)
    return describe(bot, row)


def advance(
    session: Session, version_id: int, state: VersionState, detail: str
) -> VersionRow | None:
    """None if it has passed or failed already."""
    row = session.get(VersionRow, version_id)
    if row is None or VersionState(row.state).settled:
        return None
    row.state, row.detail = state, detail[:_DETAIL_CHARS].replace("\0", " ")
    _update_current(session, session.get_one(BotRow, row.bot_id))
    return row


def note_build(session: Session, version_id: int, size: int) -> None:
    if row := session.get(VersionRow, version_id):
        row.built_size = size


def use(session: Session, name: str, caller: Caller) -> Version:
    bot, row = find(session, name, caller)
    if row.state != VersionState.PASSED:
        raise RefusedError(f"{describe(bot, row)} has not passed its trial, so it can't play.")
    row.chosen_at = utc_now()
    _update_current(session, bot)
    return describe(bot, row)


def current(session: Session, bot: BotRow, as_of: datetime | None = None) -> VersionRow | None:
    """Of the versions that have passed, the one last uploaded or gone back to."""
    query = select(VersionRow).where(VersionRow.bot_id == bot.id)
    query = query.where(VersionRow.state == VersionState.PASSED)
    if as_of is not None:
        query = query.where(VersionRow.received_at <= as_of)
    latest_first = (col(VersionRow.chosen_at).desc(), col(VersionRow.number).desc())
    return session.exec(query.order_by(*latest_first).limit(1)).first()


def chosen_times(session: Session) -> dict[int, datetime]:
    """By bot id, when its current version was uploaded or gone back to."""
    is_current = (col(VersionRow.bot_id) == BotRow.id) & (col(VersionRow.number) == BotRow.version)
    return dict(
        session.exec(select(BotRow.id, VersionRow.chosen_at).join(VersionRow, is_current)).all()
    )


def find(session: Session, name: str, caller: Caller) -> tuple[BotRow, VersionRow]:
    """One of the caller's own versions: "name@3", or "name" for the latest."""
    bot_name, at, number = name.strip().partition("@")
    bot = bots.find_own(session, bot_name, caller)
    if at and not re.fullmatch("[0-9]{1,9}", number):
        raise InvalidError(f"{quoted(name)} is no version. Write one as {bot.name}@3.")
    query = select(VersionRow).where(VersionRow.bot_id == bot.id)
    latest = _latest(session, bot)
    row = session.exec(query.where(VersionRow.number == int(number))).first() if at else latest
    if row is None:
        known = f"its latest is {latest.number}" if latest else "it has never been submitted"
        raise NotFoundError(f"{bot.name} has no such version: {known}.")
    return bot, row


def listed(session: Session, name: str, caller: Caller) -> list[Version]:
    bot = bots.find_own(session, name, caller)
    query = select(VersionRow).where(VersionRow.bot_id == bot.id).order_by(col(VersionRow.number))
    return [describe(bot, row) for row in session.exec(query)]


def pending(session: Session) -> list[tuple[int, str, int, dict[str, Any] | None]]:
    """The id, the hash, the team and the conditions of each upload that is on trial."""
    query = select(VersionRow.id, VersionRow.sha256, BotRow.team_id, col(VersionRow.trial_json))
    return list(session.exec(query.join(BotRow).where(PENDING).order_by(col(VersionRow.id))))


def has_pending(session: Session, bot: BotRow) -> bool:
    return session.exec(select(func.count()).where(VersionRow.bot_id == bot.id, PENDING)).one() > 0


def describe(bot: BotRow, row: VersionRow) -> Version:
    return Version(
        bot=bot.name,
        number=row.number,
        state=VersionState(row.state),
        detail=row.detail,
        current=row.number == bot.version,
        runtime=row.runtime,
        sha256=row.sha256,
        size=row.size,
        received_at=row.received_at,
    )


def describe_by_id(session: Session, version_id: int) -> Version:
    row = session.get_one(VersionRow, version_id)
    return describe(session.get_one(BotRow, row.bot_id), row)


def _latest(session: Session, bot: BotRow) -> VersionRow | None:
    query = select(VersionRow).where(VersionRow.bot_id == bot.id)
    return session.exec(query.order_by(col(VersionRow.number).desc()).limit(1)).first()


def _update_current(session: Session, bot: BotRow) -> None:
    if version := current(session, bot):
        bot.kind, bot.version = BotKind.HOSTED, version.number
