"""Which version of a hosted entrant plays: the one that was current when entries closed."""

from datetime import datetime

from sqlmodel import Session, col, select

from arena.values import BotKind, EntrantStatus, TournamentState, VersionState
from arena_server.store import versions
from arena_server.store.models import BotRow, EntrantRow, TournamentRow, VersionRow


def pin_current(session: Session, entrant: EntrantRow, as_of: datetime | None = None) -> None:
    bot = session.get_one(BotRow, entrant.bot_id)
    if bot.version is not None and (version := versions.current(session, bot, as_of)):
        _pin(entrant, bot, version, version.chosen_at)


def record_trial(session: Session, version_id: int, state: VersionState, detail: str) -> None:
    """Stores a trial's progress. An upload that arrived before entries closed still counts."""
    version = versions.advance(session, version_id, state, detail)
    if version is None or state is not VersionState.PASSED:
        return
    bot = session.get_one(BotRow, version.bot_id)
    query = (
        select(EntrantRow)
        .join(TournamentRow)
        .where(EntrantRow.bot_id == bot.id, TournamentRow.entries_closed, TournamentRow.round == 0)
        .where(TournamentRow.state != TournamentState.CANCELLED)
        .where(col(TournamentRow.closes_at) >= version.received_at)
    )
    for entrant in session.exec(query).all():
        if entrant.chosen_at is None or entrant.chosen_at < version.received_at:
            _pin(entrant, bot, version, version.received_at)


def awaits_trials(session: Session, row: TournamentRow) -> bool:
    """Whether an upload that could still count has yet to pass or fail."""
    query = (
        select(VersionRow.id)
        .join(EntrantRow, col(EntrantRow.bot_id) == VersionRow.bot_id)
        .where(EntrantRow.tournament_id == row.id, EntrantRow.status == EntrantStatus.ACTIVE)
        .where(versions.PENDING, col(VersionRow.received_at) <= row.closes_at)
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
