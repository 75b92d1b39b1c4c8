"""The running scores of a tournament that has them, and each team's recent use of its tables."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, fields
from datetime import timedelta
from typing import Any

from sqlmodel import Session, col, func, select, update

from arena.values import EntrantStatus
from arena_core.ratings.running import RunningScore, Strength
from arena_server.store.models import (
    EntrantRow,
    ScoreRow,
    TableTimeRow,
    TournamentRow,
    set_all,
    utc_now,
)
from arena_server.store.tournaments import IS_CURRENT

_COLUMNS = [field.name for field in fields(RunningScore)]
_HALF_LIFE = timedelta(hours=1)


def of_entrants(session: Session, ids: Collection[int]) -> dict[int, RunningScore]:
    """Those that have played."""
    columns = [getattr(ScoreRow, name) for name in ("entrant_id", *_COLUMNS)]
    found = session.exec(select(*columns).where(col(ScoreRow.entrant_id).in_(list(ids))))
    return {id: RunningScore(*score) for id, *score in found}


def set_ratings(session: Session, ratings: Mapping[int, Strength]) -> None:
    if rows := [{"entrant_id": id, **asdict(strength)} for id, strength in ratings.items()]:
        session.execute(update(ScoreRow), rows)


def put(session: Session, entrant_id: int, score: RunningScore) -> None:
    row = session.get(ScoreRow, entrant_id) or ScoreRow(entrant_id=entrant_id, elo=0, variance=0)
    set_all(row, {name: getattr(score, name) for name in _COLUMNS})
    session.add(row)


def current(
    session: Session, row: TournamentRow, unplayed: RunningScore
) -> Mapping[str, tuple[int, EntrantStatus, RunningScore]]:
    """The id, status and score of each entrant that has not been replaced."""
    columns: list[Any] = [EntrantRow.name, EntrantRow.id, EntrantRow.status]
    columns += [getattr(ScoreRow, name) for name in _COLUMNS]
    query = select(*columns).outerjoin(ScoreRow).where(EntrantRow.tournament_id == row.id)
    return {
        name: (id, EntrantStatus(status), unplayed if score[0] is None else RunningScore(*score))
        for name, id, status, *score in session.exec(query.where(IS_CURRENT).order_by(columns[1]))
    }


def matches(session: Session, row: TournamentRow) -> int:
    total = select(func.coalesce(func.sum(ScoreRow.matches), 0)).join(EntrantRow)
    return session.exec(total.where(EntrantRow.tournament_id == row.id)).one() // 2


def charge(session: Session, tournament_id: int, team: str, seconds: float) -> None:
    now = utc_now()
    used = session.get(TableTimeRow, (tournament_id, team))
    used = used or TableTimeRow(tournament_id=tournament_id, team=team, seconds=0, at=now)
    used.seconds, used.at = used.seconds * 0.5 ** ((now - used.at) / _HALF_LIFE) + seconds, now
    session.add(used)


def used_s(session: Session, row: TournamentRow) -> dict[str, float]:
    query = select(TableTimeRow.team, TableTimeRow.seconds, col(TableTimeRow.at))
    found, now = session.exec(query.where(TableTimeRow.tournament_id == row.id)), utc_now()
    return {team: seconds * 0.5 ** ((now - at) / _HALF_LIFE) for team, seconds, at in found}
