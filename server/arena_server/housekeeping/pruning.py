"""What `arena prune` frees. Each public function runs in one transaction.

The files of a version that has passed always stay: it may be gone back to, or graded as of an
earlier time. Only its build can go, as that is made again when it is needed.
"""

from datetime import datetime

from sqlmodel import Session, col, or_, select

from arena.values import EntrantStatus, Removal, TournamentState, VersionState
from arena_server.housekeeping.deleting import (
    STOPPING_TIME,
    Deletion,
    delete_output,
    delete_uploads,
)
from arena_server.store import results, tournaments, versions
from arena_server.store.models import (
    BotRow,
    EntrantRow,
    OutputRow,
    PairingRow,
    TournamentRow,
    VersionRow,
    utc_now,
)
from arena_server.tournaments import lifecycle


def old_practice(session: Session, before: datetime) -> list[int]:
    query = select(TournamentRow.id).where(col(TournamentRow.challenger_id).is_not(None))
    qualifiers = {name for _, name in lifecycle.with_qualifiers(session)}
    query = query.where(col(TournamentRow.name).not_in(qualifiers))
    ended = col(TournamentRow.ended_at)
    stopped = or_(
        TournamentRow.state == TournamentState.FINISHED, ended < utc_now() - STOPPING_TIME
    )
    return list(session.exec(query.where(ended < before, stopped).order_by(col(TournamentRow.id))))


def with_old_output(session: Session, before: datetime) -> list[int]:
    """The tournaments, other than practice, that ended by then and still have output."""
    query = select(TournamentRow.id).join(EntrantRow).join(OutputRow).distinct()
    ended = col(TournamentRow.ended_at) < before
    return list(session.exec(query.where(ended, col(TournamentRow.challenger_id).is_(None))))


def delete_output_of(session: Session, tournament_id: int, dry_run: bool) -> Removal:
    return delete_output(session, col(EntrantRow.tournament_id) == tournament_id, dry_run)


def delete_failed_uploads(
    session: Session, before: datetime, on_disk: set[str], dry_run: bool
) -> Deletion:
    """Also frees those of the bundles `on_disk` that no version has, as a crash can leave."""
    orphans = on_disk - set(session.exec(select(VersionRow.sha256)))
    old = (col(VersionRow.state) == VersionState.FAILED) & (col(VersionRow.received_at) < before)
    return Deletion(Removal(), orphans | delete_uploads(session, old, dry_run))


def with_unused_builds(session: Session, before: datetime) -> set[str]:
    """The bundles that are no bot's current version, and that no tournament is yet to play."""
    passed = select(VersionRow.sha256).where(VersionRow.state == VersionState.PASSED)
    is_current = col(VersionRow.number) == BotRow.version
    wanted = or_(is_current, versions.PENDING, col(VersionRow.chosen_at) >= before)
    pinned = select(EntrantRow.sha256).join(TournamentRow)
    pinned = pinned.where(col(TournamentRow.state).in_(tournaments.LIVE))
    seated = or_(PairingRow.first_id == EntrantRow.id, PairingRow.second_id == EntrantRow.id)
    return set(session.exec(passed)).difference(
        session.exec(select(VersionRow.sha256).join(BotRow).where(wanted)),
        session.exec(pinned.where(EntrantRow.status != EntrantStatus.REPLACED)),
        session.exec(pinned.join(PairingRow, seated).where(results.UNENDED)),
    )
