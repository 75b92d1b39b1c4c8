"""Private practice exists only for the teams that play it, and for the staff.

A session may have a viewer. A query that finds or lists tournaments, or reaches pairings other than
through a tournament that it has found, adds one of the conditions here.
"""

from collections.abc import Callable
from functools import partial
from typing import Final, TypeVar, cast

from sqlalchemy import ColumnElement, true
from sqlalchemy.orm import Mapped, aliased
from sqlmodel import Session, col, select

from arena.values import Caller, Role
from arena_server.store.models import BotRow, EntrantRow, PairingRow, TeamRow, TournamentRow

Query = TypeVar("Query", bound=Callable[..., object])

SPECTATOR: Final = Caller(Role.SPECTATOR)


def seen_by(viewer: Caller, query: Query) -> Query:
    """The same query, run for a viewer. It pickles if the query does."""
    return cast(Query, partial(_run_for, viewer, query))


def is_visible(session: Session, row: TournamentRow) -> bool:
    if not row.private:
        return True
    query = select(TournamentRow.id).where(TournamentRow.id == row.id, visible_tournaments(session))
    return session.exec(query).first() is not None


def visible_tournaments(session: Session) -> ColumnElement[bool]:
    return _visible(session, col(TournamentRow.id))


def visible_pairings(session: Session) -> ColumnElement[bool]:
    return _visible(session, col(PairingRow.tournament_id))


def _visible(session: Session, tournament_id: Mapped[int]) -> ColumnElement[bool]:
    viewer: Caller | None = session.info.get("viewer")
    if viewer is None or viewer.role.is_staff:
        return true()
    # Correlated, so that the cost follows the rows that are read, not all the practice ever played.
    private = aliased(TournamentRow)
    hidden = select(private.id).where(private.id == tournament_id, private.private)
    if viewer.team:
        entrant, bot, team = aliased(EntrantRow), aliased(BotRow), aliased(TeamRow)
        own = select(entrant.id).join(bot, col(bot.id) == entrant.bot_id)
        own = own.join(team, col(team.id) == bot.team_id).where(team.name == viewer.team)
        hidden = hidden.where(~own.where(entrant.tournament_id == private.id).exists())
    return ~hidden.exists()


def _run_for(
    viewer: Caller, query: Callable[..., object], session: Session, *args: object
) -> object:
    session.info["viewer"] = viewer
    return query(session, *args)
