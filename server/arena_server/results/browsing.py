"""A tournament's parts, a page at a time. Nothing here reads a card or a seed."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from arena.errors import NotFoundError
from arena.values import Act, Pairing, PairingState, Tournament, TournamentState
from arena_core.formats.registry import FORMATS
from arena_core.referee.seat import FinalScore
from arena_server.results import overview
from arena_server.store import privacy, results, scores
from arena_server.store.models import (
    ActRow,
    DiscardRow,
    EntrantRow,
    JobRow,
    MatchRow,
    PairingRow,
    TournamentRow,
)
from arena_server.store.paging import Page, PageRequest, fetch


@dataclass(frozen=True)
class MatchSummary(FinalScore):
    """`entrants` are by side, as in the log."""

    id: str
    board: int
    half: int
    entrants: tuple[str, str]


@dataclass(frozen=True)
class PairingConditions:
    """How many pairings were played under each condition, and how many attempts were discarded."""

    pairings: int
    duplicate: int
    on_honour: int
    shared_cpus: int
    discarded: int


def tournaments_in(
    session: Session, states: Collection[TournamentState], practice: bool, paging: PageRequest
) -> Page[Tournament]:
    """Newest first; but a list of coming ones has the soonest first."""
    challenger, starts_at = col(TournamentRow.challenger_id), col(TournamentRow.starts_at)
    query = select(TournamentRow).where(
        col(TournamentRow.state).in_(states),
        challenger.is_not(None) if practice else challenger.is_(None),
        privacy.visible_tournaments(session),
    )
    if set(states) == {TournamentState.OPEN}:
        query = query.order_by(starts_at.is_(None), starts_at)
    rows = fetch(session, query.order_by(col(TournamentRow.id).desc()), paging)
    return rows.map(lambda row: overview.describe(session, row))


def standings_cache_key(session: Session, row: TournamentRow) -> Hashable:
    """A value that changes whenever a started tournament's standings do."""
    if play := FORMATS[row.settings.format].continuous:
        return tuple(scores.current(session, row, play.unplayed).items())
    finished = select(func.count()).where(
        PairingRow.tournament_id == row.id, PairingRow.state == PairingState.FINISHED
    )
    acts = select(func.count()).where(ActRow.tournament_id == row.id)
    field = select(EntrantRow.status, func.count()).where(EntrantRow.tournament_id == row.id)
    statuses = frozenset(map(tuple, session.exec(field.group_by(EntrantRow.status))))
    return row.round, session.exec(finished).one(), session.exec(acts).one(), statuses


def acts(session: Session, row: TournamentRow, paging: PageRequest) -> Page[Act]:
    query = select(ActRow).where(ActRow.tournament_id == row.id).order_by(col(ActRow.id))
    return fetch(session, query, paging).map(overview.describe_act)


def fair_play(session: Session, row: TournamentRow) -> PairingConditions:
    labels = (PairingRow.duplicate, PairingRow.on_honour, PairingRow.shared_cpus)
    duplicate, on_honour, shared_cpus = (func.count().filter(col(label)) for label in labels)
    ours = PairingRow.tournament_id == row.id
    counts = select(func.count(col(PairingRow.second_id)), duplicate, on_honour, shared_cpus)
    discards = select(func.count()).select_from(DiscardRow).join(JobRow).join(PairingRow)
    return PairingConditions(
        *session.exec(counts.where(ours)).one(), session.exec(discards.where(ours)).one()
    )


def pairings(
    session: Session, row: TournamentRow, round: int, paging: PageRequest
) -> Page[Pairing]:
    query = select(PairingRow).where(PairingRow.tournament_id == row.id, PairingRow.round == round)
    rows = fetch(session, query.order_by(col(PairingRow.number)), paging)
    names = results.names_in(session, rows.items)
    return rows.map(lambda each: results.describe(each, names))


def latest_pairings(session: Session, row: TournamentRow, most: int) -> list[Pairing]:
    """Of any round: those that have not ended, and then the others, the newest first."""
    query = select(PairingRow).where(PairingRow.tournament_id == row.id)
    query = query.order_by(col(PairingRow.round).desc(), col(PairingRow.number).desc()).limit(most)
    found = {each.id: each for each in (*results.unended(session, row), *session.exec(query))}
    rows = list(found.values())[:most]
    names = results.names_in(session, rows)
    return [results.describe(each, names) for each in rows]


def pairing(session: Session, row: TournamentRow, round: int, number: int) -> Pairing:
    found = _find_pairing(session, row, round, number)
    return results.describe(found, results.names_in(session, [found]))


def pairings_of(
    session: Session, row: TournamentRow, bots: Sequence[str], rounds: Sequence[int]
) -> list[Pairing]:
    """Those of these entrants in these rounds."""
    named = select(EntrantRow.id).where(
        EntrantRow.tournament_id == row.id, col(EntrantRow.name).in_(bots)
    )
    ids = session.exec(named).all()
    query = select(PairingRow).where(
        col(PairingRow.first_id).in_(ids) | col(PairingRow.second_id).in_(ids),
        col(PairingRow.round).in_(rounds),
    )
    rows = session.exec(query.order_by(col(PairingRow.round))).all()
    names = results.names_in(session, rows)
    return [results.describe(each, names) for each in rows]


def matches(
    session: Session, row: TournamentRow, round: int, number: int, paging: PageRequest
) -> Page[MatchSummary]:
    """A pairing's matches, once it has ended."""
    found = _find_pairing(session, row, round, number)
    if not (PairingState(found.state).ended and found.matches):
        return Page([], paging, 0)
    first, second = results.describe(found, results.names_in(session, [found])).entrants
    plan = results.plan_of(session, row, found, (first, second))

    def result(match: MatchRow) -> MatchSummary:
        planned = plan.match(match.board, match.half, match.attempt)
        outcome = (match.score_0, match.score_1), match.winner, match.forfeit
        return MatchSummary(*outcome, planned.id, match.board, match.half, planned.entrants)

    query = select(MatchRow).where(MatchRow.pairing_id == found.id)
    ordered = query.order_by(col(MatchRow.board), col(MatchRow.half))
    return fetch(session, ordered, paging).map(result)


def _find_pairing(session: Session, row: TournamentRow, round: int, number: int) -> PairingRow:
    query = select(PairingRow).where(
        PairingRow.tournament_id == row.id, PairingRow.round == round, PairingRow.number == number
    )
    if found := session.exec(query).first():
        return found
    raise NotFoundError(f'"{row.name}" has no pairing {number} in round {round}.')
