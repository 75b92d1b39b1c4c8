"""A tournament's progress and standings: its stored rows, read by its format's rules."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session, col, func, select

from arena.errors import InvalidError
from arena.values import (
    Act,
    Entrant,
    EntrantStatus,
    Format,
    Standing,
    Tournament,
    TournamentDetails,
    TournamentState,
)
from arena_core.base.names import quoted
from arena_core.formats.length import worst_round_s
from arena_core.formats.registry import FORMATS
from arena_core.referee.plan import commitment_to
from arena_server.results import bracket
from arena_server.results.packed import RankedResults
from arena_server.store import privacy, results, scores, tournaments
from arena_server.store.models import ActRow, EntrantRow, PairingRow, TournamentRow

_PAGE_SIZE, _LARGEST_PAGE = 100, 500
_ROWS_A_TOURNAMENT = 10


@dataclass(frozen=True)
class Holdups:
    """What keeps running tournaments waiting just now, which is not stored."""

    hosting: str | None = None
    store: str | None = None

    def added_to(self, tournament: Tournament) -> Tournament:
        if tournament.state is not TournamentState.RUNNING:
            return tournament
        if self.store:
            return replace(tournament, state=TournamentState.PAUSED, reason=self.store)
        if self.hosting and not tournament.reason:
            return replace(tournament, reason=f"hosted bots wait: {self.hosting}")
        return tournament


def standings(session: Session, row: TournamentRow) -> Sequence[Standing]:
    """With no doubt stated, as that takes a fit: `StandingsCache` adds it."""
    return ranked(session, row).lines


def ranked(session: Session, row: TournamentRow) -> RankedResults:
    if play := FORMATS[row.settings.format].continuous:
        field = scores.current(session, row, play.unplayed).items()
        lines = play.rank_scores({b: e[1] for b, e in field}, {b: e[2] for b, e in field})
        return RankedResults(lines, ())
    statuses = {e.name: EntrantStatus(e.status) for e in tournaments.entrants(session, row)}
    finished = results.finished(session, row)
    return RankedResults(FORMATS[row.settings.format].rank(statuses, finished), finished)


def describe(session: Session, row: TournamentRow) -> Tournament:
    settings, state = row.settings, TournamentState(row.state)
    format = FORMATS[settings.format]
    field = session.exec(
        select(func.count()).where(
            EntrantRow.tournament_id == row.id, EntrantRow.status == EntrantStatus.ACTIVE
        )
    ).one()
    totals = select(
        func.count(col(PairingRow.second_id)), func.coalesce(func.sum(PairingRow.matches), 0)
    ).where(PairingRow.tournament_id == row.id)
    paired, played = (
        (0, scores.matches(session, row)) if format.continuous else session.exec(totals).one()
    )
    rounds = planned_rounds(row, field)
    planned = format.planned_matches(
        settings, paired, 0 if state.over else rounds - row.round, field
    )
    if format.eliminates and row.round:
        planned = bracket.planned_matches(session, row)
    last = (settings, max(1, rounds), rounds)
    most_boards = format.boards(*last) + format.extra_boards(*last)
    return Tournament(
        name=row.name,
        state=state,
        reason=row.reason,
        settings=settings,
        event=row.event,
        practice=row.challenger_id is not None,
        commitment=commitment_to(row.secret),
        secret=row.secret.hex() if state.over else None,
        round=row.round,
        rounds=rounds,
        entrants=field,
        matches_played=played,
        matches_planned=min(planned, 2**32 - 1),
        worst_round_s=worst_round_s(replace(settings, boards=most_boards)),
        created_at=row.created_at,
        closes_at=None if format.continuous else row.closes_at or row.starts_at,
        starts_at=row.started_at or row.starts_at,
        next_round_at=None if state.over else row.next_round_at,
        ended_at=row.ended_at,
        private=row.private,
    )


def planned_rounds(row: TournamentRow, field: int) -> int:
    """Before the start, as many as a field of this size would play."""
    return row.rounds if row.round else FORMATS[row.settings.format].length(row.settings, field)


def describe_by_id(session: Session, tournament_id: int) -> Tournament:
    return describe(session, tournaments.get(session, tournament_id))


def details(session: Session, row: TournamentRow) -> TournamentDetails:
    acts = session.exec(
        select(ActRow).where(ActRow.tournament_id == row.id).order_by(col(ActRow.id))
    )
    return TournamentDetails(
        describe(session, row),
        tuple(map(describe_entrant, tournaments.entrants(session, row))),
        tuple(map(describe_act, acts)),
    )


def describe_entrant(entrant: EntrantRow) -> Entrant:
    return Entrant(entrant.name, EntrantStatus(entrant.status), entrant.seed, entrant.sha256)


def describe_act(act: ActRow) -> Act:
    return Act(act.at, act.by, act.kind, act.subject, act.reason, act.round)


def page_rows(session: Session, practice: bool, size: int | None) -> int:
    """What a page costs, in rows: each tournament on it takes a few queries."""
    kind = col(TournamentRow.challenger_id).is_not(None) == practice
    listed = session.exec(select(func.count()).select_from(TournamentRow).where(kind)).one()
    return min(listed, size or _PAGE_SIZE) * _ROWS_A_TOURNAMENT


def page(
    session: Session, practice: bool, size: int | None, token: str, formats: Collection[Format]
) -> tuple[list[Tournament], str]:
    """Tournaments, newest first, and the token of the next page if there is one."""
    size = min(size or _PAGE_SIZE, _LARGEST_PAGE)
    challenger = col(TournamentRow.challenger_id)
    query = select(TournamentRow).where(
        challenger.is_not(None) if practice else challenger.is_(None),
        col(TournamentRow.settings_json)["format"].as_string().in_(formats),
        privacy.visible_tournaments(session),
    )
    if token:
        if not (token.isascii() and token.isdigit() and len(token) < 10):
            raise InvalidError(f"{quoted(token)} is not a page token that the arena gave out.")
        query = query.where(TournamentRow.id <= int(token))
    rows = session.exec(query.order_by(col(TournamentRow.id).desc()).limit(size + 1)).all()
    return [describe(session, row) for row in rows[:size]], "".join(str(r.id) for r in rows[size:])
