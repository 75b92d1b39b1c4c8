"""The `tournament` lines of a log. Any number of bounded tournaments take the same few queries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from sqlmodel import Session, col, select

from arena.values import EntrantStatus, PairingState, Standing, TournamentState
from arena_core.formats.registry import FORMATS
from arena_core.match_log.lines import (
    Bye,
    DiscardedAttempt,
    LogHeader,
    LogSelection,
    reseeding_among,
)
from arena_core.referee.totals import PairingResult
from arena_server.results import overview
from arena_server.results.packed import HeaderDraft
from arena_server.store import results, secrets, tournaments
from arena_server.store.models import (
    ActRow,
    DiscardRow,
    EntrantRow,
    JobRow,
    PairingRow,
    TournamentRow,
)

T = TypeVar("T")
Id = TypeVar("Id")


def drafts(
    session: Session,
    rows: Sequence[TournamentRow],
    selection: LogSelection,
    excerpts: Mapping[int, Sequence[PairingRow]],
) -> list[HeaderDraft]:
    """A tournament in `excerpts` lists only those pairings, and has no standings.

    A narrowed log states no doubt: it could not be checked, and would cost a fit a tournament.
    """
    ids, whole = [row.id for row in rows], [row for row in rows if row.id not in excerpts]
    listed = select(PairingRow).where(col(PairingRow.tournament_id).in_([r.id for r in whole]))
    listed = listed.order_by(col(PairingRow.round), col(PairingRow.number))
    pairings = _grouped((each.tournament_id, each) for each in session.exec(listed))
    entered = select(EntrantRow).where(col(EntrantRow.tournament_id).in_(ids))
    entrants = _grouped((each.tournament_id, each) for each in session.exec(entered))
    done = select(ActRow).where(col(ActRow.tournament_id).in_(ids)).order_by(col(ActRow.id))
    acts = _grouped((act.tournament_id, overview.describe_act(act)) for act in session.exec(done))
    discarded, committed = _discarded(session, ids), secrets.published_by_id(session, whole)

    def draft(row: TournamentRow) -> HeaderDraft:
        settings, field = row.settings, tournaments.by_seed(entrants[row.id])
        active = sum(each.status == EntrantStatus.ACTIVE for each in field)
        own, format = excerpts.get(row.id, pairings[row.id]), FORMATS[settings.format]
        names = {each.id: each.name for each in field}
        finished = [_result(each, names) for each in own if each.state == PairingState.FINISHED]
        standings: tuple[Standing, ...] = ()
        if row.id in excerpts:
            seated = {each for pairing in own for each in (pairing.first_id, pairing.second_id)}
            field = [each for each in field if each.id in seated]
            in_rounds = {each.round for each in own} | {selection.round or row.round}
            committed[row.id] = secrets.published(session, row, in_rounds)
        elif format.continuous:
            standings = tuple(overview.standings(session, row))
        else:
            statuses = {each.name: EntrantStatus(each.status) for each in field}
            standings = tuple(format.rank(statuses, finished))
        described = [results.describe(each, names) for each in own]
        places = {(each.round, each.number) for each in own}
        first, rounds = committed[row.id][0], overview.planned_rounds(row, active)
        header = LogHeader(
            id=row.id,
            name=row.name,
            state=TournamentState(row.state),
            settings=settings,
            commitment=first.commitment,
            secret=first.secret,
            secrets=committed[row.id],
            reseeding=reseeding_among(committed[row.id], rounds),
            selection=None if selection == LogSelection() else selection,
            rounds=rounds,
            entrants=tuple(map(overview.describe_entrant, field)),
            pairings=tuple(each for each in described if len(each.entrants) == 2),
            byes=tuple(Bye(p.round, p.entrants[0]) for p in described if len(p.entrants) == 1),
            discarded=tuple(d for d in discarded[row.id] if (d.round, d.pairing) in places),
            acts=tuple(acts[row.id]),
            standings=standings,
        )
        return HeaderDraft(header, () if header.selection else finished)

    return list(map(draft, rows))


def _result(pairing: PairingRow, names: Mapping[int, str]) -> PairingResult:
    second = None if pairing.second_id is None else names[pairing.second_id]
    return PairingResult(names[pairing.first_id], second, results.totals_of(pairing))


def _discarded(session: Session, ids: Sequence[int]) -> Mapping[int, list[DiscardedAttempt]]:
    query = (
        select(DiscardRow, JobRow, PairingRow)
        .select_from(DiscardRow)
        .join(JobRow)
        .join(PairingRow)
        .where(col(PairingRow.tournament_id).in_(ids))
        .order_by(col(JobRow.id), col(DiscardRow.attempt))
    )
    return _grouped(
        (
            p.tournament_id,
            DiscardedAttempt(p.round, p.number, tuple(job.board_numbers), d.attempt, d.cause, d.at),
        )
        for d, job, p in session.exec(query)
    )


def _grouped(pairs: Iterable[tuple[Id, T]]) -> Mapping[Id, list[T]]:
    """By tournament id. A tournament that has none reads as an empty list."""
    groups = defaultdict[Id, list[T]](list)
    for tournament_id, each in pairs:
        groups[tournament_id].append(each)
    return groups
