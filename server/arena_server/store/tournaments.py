"""Finding tournaments, their entrants and their acts."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from arena.errors import NotFoundError
from arena.values import (
    Caller,
    EntrantStatus,
    TournamentState,
)
from arena_core.base.names import did_you_mean, name_key, one_line, quoted
from arena_server.store import bots, privacy
from arena_server.store.models import ActRow, DeletedTournamentRow, EntrantRow, TournamentRow

LIVE = [state for state in TournamentState if not state.over]
# As a list, which the index on the status can serve.
IS_CURRENT = col(EntrantRow.status).in_(
    [s for s in EntrantStatus if s is not EntrantStatus.REPLACED]
)


class TournamentDeletedError(NotFoundError):
    """It was there when its id was looked up."""


def find(session: Session, name: str, *, coming: bool = False) -> TournamentRow:
    """A tournament by name. An event's name means its coming run, or else its latest."""
    key = name_key(name)
    named = select(TournamentRow).where(TournamentRow.key == key)
    if (row := session.exec(named).first()) and privacy.is_visible(session, row):
        return row
    runs = select(TournamentRow).where(TournamentRow.event_key == key)
    runs = runs.order_by(col(TournamentRow.id).desc()).limit(1)
    started = runs.where(col(TournamentRow.started_at).is_not(None))
    for query in (runs,) if coming else (started, runs):
        if row := session.exec(query).first():
            return row
    known = session.exec(
        select(func.coalesce(TournamentRow.event, TournamentRow.name))
        .where(col(TournamentRow.challenger_id).is_(None))
        .distinct()
    )
    hint = did_you_mean(name, map(str, known)) or " See: arena tournament list."
    raise NotFoundError(f"there is no tournament {quoted(name)}.{hint}")


def get(session: Session, tournament_id: int) -> TournamentRow:
    if (row := session.get(TournamentRow, tournament_id)) is None:
        raise TournamentDeletedError("the tournament has been deleted.")
    return row


def next_id(session: Session) -> int:
    """Left to itself, SQLite would use that of a deleted tournament again."""
    highest = (select(func.max(each.id)) for each in (TournamentRow, DeletedTournamentRow))
    return max(session.exec(query).one() or 0 for query in highest) + 1


def rewrites(session: Session, which: ColumnElement[bool]) -> int:
    """How often stored results have been replayed or renamed, in the tournaments meant."""
    acts = select(func.count()).select_from(ActRow).join(TournamentRow)
    return session.exec(acts.where(which, col(ActRow.kind).in_(["replay", "rename-team"]))).one()


def is_taken(session: Session, name: str) -> bool:
    key = name_key(name)
    named = (col(TournamentRow.key) == key) | (col(TournamentRow.event_key) == key)
    return session.exec(select(TournamentRow.id).where(named)).first() is not None


def live_ids(session: Session) -> list[int]:
    return list(session.exec(select(TournamentRow.id).where(col(TournamentRow.state).in_(LIVE))))


def entrants(session: Session, row: TournamentRow, *, replaced: bool = False) -> list[EntrantRow]:
    """With the versions that were `replaced`, if asked."""
    query = select(EntrantRow).where(EntrantRow.tournament_id == row.id)
    return by_seed(session.exec(query if replaced else query.where(IS_CURRENT)))


def by_seed(field: Iterable[EntrantRow]) -> list[EntrantRow]:
    """And then in order of entry."""
    return sorted(field, key=lambda e: (e.seed is None, e.seed, e.id))


def active(session: Session, row: TournamentRow) -> list[EntrantRow]:
    return [each for each in entrants(session, row) if each.status == EntrantStatus.ACTIVE]


def find_entrant(session: Session, row: TournamentRow, name: str, caller: Caller) -> EntrantRow:
    bot = bots.find(session, name.partition("@")[0], caller)
    query = select(EntrantRow).where(EntrantRow.tournament_id == row.id)
    # In practice, two versions of one bot may have entered.
    is_named = col(EntrantRow.name) == f"{bot.name}@{name.strip().partition('@')[2]}"
    query = query.where(EntrantRow.bot_id == bot.id, IS_CURRENT).order_by(is_named.desc())
    if entrant := session.exec(query).first():
        return entrant
    raise NotFoundError(f'{bot.name} has not entered "{row.name}".')


def record_act(
    session: Session, row: TournamentRow, by: str, kind: str, subject: str = "", reason: str = ""
) -> None:
    why = one_line(reason)
    session.add(
        ActRow(tournament_id=row.id, round=row.round, by=by, kind=kind, subject=subject, reason=why)
    )
