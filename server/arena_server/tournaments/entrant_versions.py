"""Which version of a hosted entrant plays: the one that was current when entries closed."""

from datetime import datetime

from sqlmodel import Session, col, select

from arena.values import BotKind, EntrantStatus
from arena_server.store import versions
from arena_server.store.models import BotRow, EntrantRow, TournamentRow, VersionRow

AWAITING_UPLOADS = "waiting for the trials of uploads that arrived before entries closed"


def pin_current(session: Session, entrant: EntrantRow, as_of: datetime | None = None) -> None:
    bot = session.get_one(BotRow, entrant.bot_id)
    if bot.version is not None and (version := versions.current(session, bot, as_of)):
        _pin(entrant, bot, version, version.chosen_at)


def pin_if_later(session: Session, row: TournamentRow, version: VersionRow, at: datetime) -> None:
    """Pins a version that was sent at `at`, unless its bot's entry has a later choice."""
    query = select(EntrantRow).where(EntrantRow.tournament_id == row.id)
    entrant = session.exec(query.where(EntrantRow.bot_id == version.bot_id)).first()
    if entrant and (entrant.chosen_at is None or entrant.chosen_at < at):
        _pin(entrant, session.get_one(BotRow, version.bot_id), version, at)


def awaits_trials(session: Session, row: TournamentRow) -> bool:
    """Whether an upload that could still count has yet to pass or fail."""
    in_time = col(VersionRow.received_at) <= row.closes_at
    query = select(VersionRow.id).where(versions.PENDING, in_time)
    if not row.settings.auto_enter:
        query = query.join(EntrantRow, col(EntrantRow.bot_id) == VersionRow.bot_id).where(
            EntrantRow.tournament_id == row.id, EntrantRow.status == EntrantStatus.ACTIVE
        )
    return session.exec(query.limit(1)).first() is not None


def without_version(session: Session, row: TournamentRow) -> list[EntrantRow]:
    """Entrants that were admitted with an upload on trial, which then failed."""
    hosted_only = row.settings.hosted_only
    query = select(EntrantRow, BotRow).join(BotRow).where(EntrantRow.tournament_id == row.id)
    unpinned = query.where(col(EntrantRow.sha256).is_(None), BotRow.kind != BotKind.HOUSE)
    unpinned = unpinned.order_by(col(EntrantRow.id))
    return [
        entrant for entrant, bot in session.exec(unpinned) if hosted_only or not bot.has_connected
    ]


def _pin(entrant: EntrantRow, bot: BotRow, version: VersionRow, chosen_at: datetime) -> None:
    entrant.name = f"{bot.name}@{version.number}"
    entrant.sha256, entrant.chosen_at = version.sha256, chosen_at
