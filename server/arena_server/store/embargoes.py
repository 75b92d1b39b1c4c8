"""Which tournaments are under embargo. public_views.py hides their results."""

from sqlmodel import Session

from arena_server.store.models import EmbargoRow, TournamentRow


def on(session: Session, row: TournamentRow) -> EmbargoRow | None:
    """There is one from the pairing of the first round until the last tie is revealed."""
    return session.get(EmbargoRow, row.id) if row.settings.embargo else None


def renew(session: Session, row: TournamentRow) -> None:
    """Hides the latest round again, for as long as it is played again."""
    session.merge(EmbargoRow(tournament_id=row.id, rounds=row.rounds, round=row.round))


def lift(session: Session, row: TournamentRow) -> None:
    if embargo := on(session, row):
        session.delete(embargo)


def any_in_force(session: Session) -> bool:
    # In SQL, as every read asks this first, and building a query costs more than running it.
    return bool(session.connection().exec_driver_sql("SELECT count(*) FROM embargo").scalar())
