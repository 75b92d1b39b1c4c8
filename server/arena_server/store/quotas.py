"""How much of the arena's disk one team may take."""

from datetime import timedelta
from itertools import accumulate

from sqlalchemy import delete
from sqlmodel import Session, col, func, select

from arena.errors import LimitError
from arena.values import Caller, Role, VersionState
from arena_server.config import Limits
from arena_server.store import bots
from arena_server.store.tables import (
    BotRow,
    EntrantRow,
    OutputRow,
    TournamentRow,
    VersionRow,
    utc_now,
)

_MB = 2**20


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


def trim_practice_output(session: Session, job_id: int, limits: Limits) -> None:
    """Makes room for what a practice job printed, by dropping its teams' oldest such output."""
    of_practice = (
        select(
            BotRow.team_id, OutputRow.entrant_id, OutputRow.job_id, func.length(OutputRow.packed)
        )
        .select_from(OutputRow)
        .join(EntrantRow)
        .join(BotRow)
        .join(TournamentRow, col(TournamentRow.id) == EntrantRow.tournament_id)
        .where(col(TournamentRow.challenger_id).is_not(None))
    )
    for team in {row[0] for row in session.exec(of_practice.where(OutputRow.job_id == job_id))}:
        own = of_practice.where(BotRow.team_id == team).order_by(col(OutputRow.job_id).desc())
        rows = session.exec(own).all()
        totals = accumulate(size for *_, size in rows)
        for (_, entrant, job, _), total in zip(rows, totals, strict=True):
            if total > limits.practice_output_mb * _MB and job != job_id:
                dropped = (col(OutputRow.job_id) == job, col(OutputRow.entrant_id) == entrant)
                session.exec(delete(OutputRow).where(*dropped))
