"""How much of the arena's disk one team may take."""

from datetime import timedelta
from typing import Any, TypeVar

from sqlmodel import Session, col, func, select
from sqlmodel.sql.expression import Select

from arena.errors import LimitError
from arena.values import Caller, Role, VersionState
from arena_core.base.limits import Limits
from arena_server.store import bots
from arena_server.store.models import (
    BotRow,
    EntrantRow,
    OutputRow,
    ScoreRow,
    TournamentRow,
    VersionRow,
    utc_now,
)
from arena_server.store.outputs import Key

Q = TypeVar("Q", bound="Select[*tuple[Any, ...]]")

_MB = 2**20
_LEAST_OUTPUT_BYTES = 2**16  # which also bounds the rows that each job has to add up


def check_upload(session: Session, name: str, size: int, caller: Caller, limits: Limits) -> None:
    """Raises if the caller may not upload this many bytes under this name."""
    team, _ = bots.checked_own(session, name, caller, limits)
    if caller.role is Role.ORGANISER:
        return
    uploads = session.exec(select(VersionRow).join(BotRow).where(BotRow.team_id == team.id)).all()
    waiting = sum(not VersionState(each.state).settled for each in uploads)
    if waiting >= limits.uploads_at_once:
        raise LimitError(f"{waiting} uploads are still on trial, the limit uploads_at_once.")
    yesterday = utc_now() - timedelta(days=1)
    if (today := sum(each.received_at > yesterday for each in uploads)) >= limits.uploads_per_day:
        raise LimitError(f"{team.name} has made {today} in 24 hours, the limit uploads_per_day.")
    # Versions with the same files share one bundle and one build.
    bundles = {each.sha256: each.size for each in uploads}
    builds = {each.sha256: each.built_size for each in uploads if each.built_size}
    if size + sum(bundles.values()) + sum(builds.values()) > limits.stored_mb * _MB:
        raise LimitError(
            f"{team.name}'s uploads and their builds would take over {limits.stored_mb:,} MB, "
            "the limit stored_mb. The organiser can raise it."
        )


def surplus_output(session: Session, job_id: int, limits: Limits) -> list[Key]:
    """The oldest practice or ladder output that must go, to make room for this job's.

    A team's own challenges have a share apart, so that no rival's can push them out.
    """
    team = col(BotRow.team_id)
    asked_for = (func.coalesce(TournamentRow.challenger_id, 0) == team).label("asked_for")
    shares = _of_practice(select(team, asked_for)).where(OutputRow.job_id == job_id).distinct()
    key = (col(OutputRow.job_id), col(OutputRow.half), col(OutputRow.seat))
    surplus = []
    for team_id, own in session.exec(shares).all():
        kept = _of_practice(select(*key, func.length(OutputRow.packed)))
        kept = kept.where(team == team_id, asked_for if own else ~asked_for)
        room = limits.practice_output_mb * _MB
        for job, half, seat, size in session.exec(kept.order_by(key[0].desc())):
            room -= max(size, _LEAST_OUTPUT_BYTES)
            if room < 0 and job != job_id:
                surplus.append((job, half, seat))
    return surplus


def _of_practice(query: Q) -> Q:
    return (
        query.select_from(OutputRow)
        .join(EntrantRow)
        .join(BotRow)
        .join(TournamentRow, col(TournamentRow.id) == EntrantRow.tournament_id)
        .outerjoin(ScoreRow, col(ScoreRow.entrant_id) == EntrantRow.id)
        .where(
            col(TournamentRow.challenger_id).is_not(None) | col(ScoreRow.entrant_id).is_not(None)
        )
    )
