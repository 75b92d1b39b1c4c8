"""Which version of a hosted entrant plays.

It is the one that the organiser named; or else, with `keep_versions`, the one that played in the
qualifier; or else the one that was current when entries closed.
"""

from datetime import datetime

from sqlmodel import Session, col, select

from arena.values import BotKind, ClockKind, EntrantStatus
from arena_server.store import tournaments, versions
from arena_server.store.models import BotRow, EntrantRow, TournamentRow, VersionRow

AWAITING_UPLOADS = "waiting for the trials of uploads that arrived before entries closed"


def pin_current(session: Session, entrant: EntrantRow, as_of: datetime | None = None) -> None:
    if pin_fixed(session, entrant):
        return
    bot = session.get_one(BotRow, entrant.bot_id)
    if bot.version is not None and (choice := versions.last_choice(session, bot, as_of)):
        _pin(entrant, bot, *choice)


def pin_fixed(session: Session, entrant: EntrantRow) -> bool:
    """Pins the version that was named or is kept, and returns whether there is such a one."""
    if entrant.named_version is not None:
        query = select(VersionRow).where(VersionRow.bot_id == entrant.bot_id)
        version = session.exec(query.where(VersionRow.number == entrant.named_version)).one()
        _pin(entrant, session.get_one(BotRow, entrant.bot_id), version, version.chosen_at)
        return True
    settings = tournaments.get(session, entrant.tournament_id).settings
    if not (settings.keep_versions and settings.qualify_from):
        return False
    source = tournaments.find(session, settings.qualify_from)
    if source.round and (earlier := _entry(session, source, entrant.bot_id)):
        # A bot that qualified as a remote one stays remote, whatever has been uploaded since.
        entrant.name, entrant.sha256 = earlier.name, earlier.sha256
        return True
    return False


def pin_anew(
    session: Session, row: TournamentRow, entrant: EntrantRow, as_of: datetime | None = None
) -> None:
    """For an entrant that has not played. Until entries close, only a fixed version is pinned."""
    entrant.name = session.get_one(BotRow, entrant.bot_id).name
    entrant.sha256 = entrant.chosen_at = None
    if row.entries_closed:
        pin_current(session, entrant, as_of)
    else:
        pin_fixed(session, entrant)


def pin_if_later(session: Session, row: TournamentRow, version: VersionRow, at: datetime) -> None:
    """Pins a version that was sent at `at`, unless its bot's entry has a later choice."""
    entrant = _entry(session, row, version.bot_id)
    if entrant is None or pin_fixed(session, entrant):
        return
    if entrant.chosen_at is None or entrant.chosen_at < at:
        _pin(entrant, session.get_one(BotRow, version.bot_id), version, at)


def awaits_trials(session: Session, row: TournamentRow) -> bool:
    """Whether an upload that could still count has yet to pass or fail."""
    in_time = col(VersionRow.received_at) <= row.closes_at
    query = select(VersionRow.id).where(versions.PENDING, in_time)
    if not (row.settings.auto_enter or row.settings.against):
        query = query.join(EntrantRow, col(EntrantRow.bot_id) == VersionRow.bot_id).where(
            EntrantRow.tournament_id == row.id, EntrantRow.status == EntrantStatus.ACTIVE
        )
    return session.exec(query.limit(1)).first() is not None


def without_version(session: Session, row: TournamentRow) -> list[EntrantRow]:
    """Entrants that were admitted with an upload on trial, which then failed."""
    hosted_only = row.settings.hosted_only or row.settings.clock is ClockKind.CPU
    query = select(EntrantRow, BotRow).join(BotRow).where(EntrantRow.tournament_id == row.id)
    unpinned = query.where(col(EntrantRow.sha256).is_(None), BotRow.kind != BotKind.HOUSE)
    unpinned = unpinned.order_by(col(EntrantRow.id))
    return [
        entrant for entrant, bot in session.exec(unpinned) if hosted_only or not bot.has_connected
    ]


def _entry(session: Session, row: TournamentRow, bot_id: int) -> EntrantRow | None:
    """A ladder also has an entry for each of the bot's earlier versions."""
    latest = EntrantRow.status != EntrantStatus.REPLACED
    query = select(EntrantRow).where(EntrantRow.tournament_id == row.id, latest)
    return session.exec(query.where(EntrantRow.bot_id == bot_id)).first()


def _pin(entrant: EntrantRow, bot: BotRow, version: VersionRow, chosen_at: datetime) -> None:
    entrant.name = f"{bot.name}@{version.number}"
    entrant.sha256, entrant.chosen_at = version.sha256, chosen_at
