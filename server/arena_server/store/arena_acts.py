"""The acts that belong to no tournament's results: what was created, changed or deleted."""

from sqlmodel import Session, col, select

from arena_core.base.names import ORGANISER_TEAM, one_line
from arena_server.store.models import ActRow


def record(
    session: Session, kind: str, subject: str, reason: str = "", by: str = ORGANISER_TEAM
) -> None:
    session.add(ActRow(by=by, kind=kind, subject=subject, reason=one_line(reason), round=0))


def rows(session: Session) -> list[ActRow]:
    """Oldest first."""
    query = select(ActRow).where(col(ActRow.tournament_id).is_(None))
    return list(session.exec(query.order_by(col(ActRow.id))))
