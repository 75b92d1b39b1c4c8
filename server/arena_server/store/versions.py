"""The uploads of hosted bots, and which was current when."""

import re
from datetime import datetime
from typing import Any

from sqlmodel import Session, col, func, select
from sqlmodel.sql.expression import Select

from arena.bundles.packing import Packed
from arena.errors import InvalidError, NotFoundError, RefusedError
from arena.values import BotKind, Caller, Version, VersionChoice, VersionState
from arena_core.base.limits import Limits
from arena_core.base.names import actor_of, quoted
from arena_server.store import bots
from arena_server.store.models import BotRow, ChoiceRow, VersionRow, utc_now

PENDING = col(VersionRow.state).in_([state for state in VersionState if not state.settled])
_DETAIL_CHARS = 20_000
_LISTED_CHOICES = 10_000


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
    _choose(session, bot, row, at, caller)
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
    bot, row = find_passed(session, name, caller)
    _choose(session, bot, row, utc_now(), caller)
    return describe(bot, row)


def current(session: Session, bot: BotRow, as_of: datetime | None = None) -> VersionRow | None:
    """Of the versions that have passed, the one last uploaded or gone back to."""
    choice = last_choice(session, bot, as_of)
    return choice[0] if choice else None


def last_choice(
    session: Session, bot: BotRow, as_of: datetime | None = None
) -> tuple[VersionRow, datetime] | None:
    """That version, and when. An upload counts from its arrival, however late its trial ended."""
    query = _choices(bot) if as_of is None else _choices(bot).where(ChoiceRow.at <= as_of)
    found = session.exec(query.limit(1)).first()
    return (found[0], found[1].at) if found else None


def chosen_times(session: Session, as_of: datetime | None = None) -> dict[int, datetime]:
    """By bot id, when the version that is or was current was uploaded or gone back to."""
    if as_of is None:  # a ladder asks often, and this reads only a row for each bot
        own = (col(VersionRow.bot_id) == BotRow.id) & (col(VersionRow.number) == BotRow.version)
        return dict(
            session.exec(select(BotRow.id, VersionRow.chosen_at).join(VersionRow, own)).all()
        )
    query = select(VersionRow.bot_id, func.max(ChoiceRow.at)).join(ChoiceRow)
    query = query.where(VersionRow.state == VersionState.PASSED, ChoiceRow.at <= as_of)
    return dict(session.exec(query.group_by(col(VersionRow.bot_id))).all())


def history(session: Session, name: str, caller: Caller) -> list[VersionChoice]:
    """Oldest first."""
    bot = bots.find_own(session, name, caller)
    return [
        VersionChoice(bots.versioned(bot.name, row.number), choice.at, choice.by)
        for row, choice in reversed(session.exec(_choices(bot).limit(_LISTED_CHOICES)).all())
    ]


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


def find_passed(session: Session, name: str, caller: Caller) -> tuple[BotRow, VersionRow]:
    bot, row = find(session, name, caller)
    if row.state != VersionState.PASSED:
        raise RefusedError(f"{describe(bot, row)} has not passed its trial, so it can't play.")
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


def _choices(bot: BotRow) -> Select[VersionRow, ChoiceRow]:
    """Of the versions that have passed, latest first."""
    query = select(VersionRow, ChoiceRow).join(ChoiceRow).where(VersionRow.bot_id == bot.id)
    query = query.where(VersionRow.state == VersionState.PASSED)
    return query.order_by(col(ChoiceRow.at).desc(), col(VersionRow.number).desc())


def _choose(session: Session, bot: BotRow, row: VersionRow, at: datetime, caller: Caller) -> None:
    session.flush()
    session.add(ChoiceRow(version_id=row.id, at=at, by=actor_of(caller)))
    row.chosen_at = max(row.chosen_at, at)  # an upload may be stored well after it arrived
    _update_current(session, bot)


def _update_current(session: Session, bot: BotRow) -> None:
    if version := current(session, bot):
        bot.kind, bot.version = BotKind.HOSTED, version.number
