"""The API's answers that grow with the store. They are serialised, to leave a process cheaply."""

from collections.abc import Collection

from sqlmodel import Session, func, select

from arena.messages import to_message
from arena.v1 import results_pb2, tournaments_pb2
from arena.values import Format
from arena_server.results import bracket, overview
from arena_server.results.reader import tournament_rows
from arena_server.store import bots, ratings, results, tournaments
from arena_server.store.models import EntrantRow, RatingPointRow


def find_with_size(session: Session, name: str) -> tuple[int, int]:
    """A tournament's id, and how many rows describe it."""
    found = tournaments.find(session, name).id
    return found, tournament_rows(session, found)


def pairings(session: Session, tournament_id: int, round: int | None) -> bytes:
    found = results.pairings(session, tournaments.get(session, tournament_id), round)
    return to_message(results_pb2.ListPairingsResponse, pairings=found).SerializeToString()


def ties(session: Session, tournament_id: int) -> bytes:
    found = bracket.bracket_by_id(session, tournament_id)
    return to_message(results_pb2.GetBracketResponse, **vars(found)).SerializeToString()


def details(session: Session, tournament_id: int, holdups: overview.Holdups) -> bytes:
    found = overview.details(session, tournaments.get(session, tournament_id))
    return to_message(
        tournaments_pb2.GetTournamentResponse,
        tournament=holdups.added_to(found.tournament),
        entrants=found.entrants,
        acts=found.acts,
    ).SerializeToString()


def tournament_page(
    session: Session,
    practice: bool,
    size: int | None,
    token: str,
    formats: Collection[Format],
    holdups: overview.Holdups,
) -> bytes:
    page, following = overview.page(session, practice, size, token, formats)
    return to_message(
        tournaments_pb2.ListTournamentsResponse,
        tournaments=map(holdups.added_to, page),
        next_page_token=following,
    ).SerializeToString()


def history_rows(session: Session, bot: str) -> int:
    own = EntrantRow.bot_id == bots.find(session, bot.partition("@")[0]).id
    points = select(func.count()).select_from(RatingPointRow).join(EntrantRow)
    return session.exec(points.where(own)).one()


def history(session: Session, bot: str) -> bytes:
    points = ratings.history(session, bot)
    return to_message(results_pb2.GetRatingHistoryResponse, points=points).SerializeToString()
