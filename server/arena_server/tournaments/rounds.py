"""Opening and closing rounds. Each public function runs in one transaction."""

import math
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import insert
from sqlmodel import Session, col, or_, select

from arena.plain import to_plain
from arena.values import BotKind, EntrantStatus, PairingState, Rating, Settings, TournamentState
from arena_core.base.limits import Limits
from arena_core.base.names import kind_of
from arena_core.formats.interface import Round, RoundInput
from arena_core.formats.registry import FORMATS
from arena_core.ratings.results import MEAN_ELO
from arena_server.store import embargoes, ratings, results, tournaments
from arena_server.store.models import (
    EmbargoRow,
    EntrantRow,
    JobRow,
    PairingRow,
    TournamentRow,
    utc_now,
)
from arena_server.tournaments import entrant_versions, entries, grading, lifecycle

_ABSENCES_TO_WITHDRAW = 2
_MOST_BOARDS_A_JOB = 5
_TABLES_A_PAIRING = 64
_DEFAULT_LIMITS = Limits()


def confirm_versions(
    session: Session, tournament_id: int, arriving: bool = False, limits: Limits = _DEFAULT_LIMITS
) -> bool:
    """Returns whether every entrant's version is known, so that the first round can be paired.

    `arriving` says that an upload which came in time has yet to be stored.
    """
    row = tournaments.get(session, tournament_id)
    if row.state != TournamentState.RUNNING:
        return False
    if arriving or entrant_versions.awaits_trials(session, row):
        row.reason = entrant_versions.AWAITING_UPLOADS
        return False
    row.reason = ""
    if row.settings.against:
        grading.admit_teams(session, row, limits)
    for entrant in entrant_versions.without_version(session, row):
        entries.withdraw_entrant(session, row, entrant, "arena", "no upload of it passed in time")
    return True


def seed(session: Session, tournament_id: int, rated: Sequence[Rating]) -> None:
    """Orders the field by rating, and then by entry. In a bracket, the qualifier comes first."""
    row = tournaments.get(session, tournament_id)
    elo = {rating.bot: rating.elo for rating in rated}
    field = tournaments.entrants(session, row)
    field.sort(key=lambda entrant: (-elo.get(entrant.name, MEAN_ELO), entrant.id))
    if FORMATS[row.settings.format].eliminates:
        field = entries.in_qualifying_order(session, row, field)
    for place, entrant in enumerate(field, 1):
        entrant.seed = place


def next_input(session: Session, tournament_id: int) -> RoundInput:
    """All that the next round's pairing depends on."""
    row = tournaments.get(session, tournament_id)
    everyone, settings = tournaments.entrants(session, row), row.settings
    active = frozenset(each.name for each in everyone if each.status == EntrantStatus.ACTIVE)
    ids = {each.name: each.id for each in everyone if row.round or each.name in active}
    rounds = row.rounds if row.round else FORMATS[settings.format].length(settings, len(active))
    plan = tuple(Round(tuple(map(tuple, r["pairs"])), tuple(r["byes"])) for r in row.plan)
    finished = results.finished(session, row)
    return RoundInput(settings, row.round + 1, rounds, ids, active, finished, plan)


def open_round(
    session: Session,
    tournament_id: int,
    before: RoundInput,
    paired: Round,
    plan: Sequence[Round],
    limits: Limits,
) -> bool:
    """Adds a round's pairings and jobs, unless `before` is out of date. Returns whether it did."""
    row = tournaments.get(session, tournament_id)
    if (
        row.state != TournamentState.RUNNING
        or not row.round_closed
        or row.round + 1 != before.round
    ):
        return False
    active = {entrant.id: entrant for entrant in tournaments.active(session, row)}
    if active.keys() != set(before.active_ids):
        return False
    if len(active) < 2:
        row.rounds = row.round
        lifecycle.finish(session, row, limits, "it ended early, with fewer than two entrants left")
        return False
    if paired.ending:
        row.rounds = row.round
        lifecycle.finish(session, row, limits, paired.ending)
        return False
    if row.round == 0:
        _drop_non_starters(session, row)
        if before.settings.embargo:
            session.add(EmbargoRow(tournament_id=row.id, rounds=before.rounds))
    row.round, row.plan = before.round, to_plain(plan)
    row.rounds = FORMATS[before.settings.format].revised_length(before, paired)
    row.round_closed, row.next_round_at = False, None

    pairings = [
        _pairing(row, before.settings, number, active[first], active[second])
        for number, (first, second) in enumerate(paired.pairs)
    ]
    session.add_all(pairings)
    for number, entrant_id in enumerate(paired.byes, len(pairings)):
        session.add(_bye(row, number, entrant_id))
    session.flush()
    boards = FORMATS[before.settings.format].boards(before.settings, row.round, row.rounds)
    extra = FORMATS[before.settings.format].extra_boards(before.settings, row.round, row.rounds)
    for pairing, pair in zip(pairings, paired.pairs, strict=True):
        hosted = any(kind_of(active[each].name) is BotKind.HOSTED for each in pair)
        costly_to_start = hosted and row.challenger_id is None
        tables = 1 if costly_to_start else math.ceil(limits.open_tables / len(pairings))
        _add_jobs(session, pairing, boards, min(tables, _TABLES_A_PAIRING))
        if extra:
            _add_jobs(session, pairing, extra, min(tables, _TABLES_A_PAIRING), after=boards)
    return True


def add_whole_pairing(
    session: Session, row: TournamentRow, number: int, first: EntrantRow, second: EntrantRow
) -> None:
    """Adds a pairing to the latest round, to be played at one table."""
    settings = row.settings
    session.add(pairing := _pairing(row, settings, number, first, second))
    session.flush()
    _add_jobs(session, pairing, settings.boards, tables=1)


def is_round_complete(session: Session, row: TournamentRow) -> bool:
    query = select(PairingRow.id).where(
        PairingRow.tournament_id == row.id,
        PairingRow.round == row.round,
        col(PairingRow.state) != PairingState.FINISHED,
    )
    return session.exec(query.limit(1)).first() is None


def close_round(
    session: Session, tournament_id: int, rated: Sequence[Rating], limits: Limits
) -> None:
    """Records the ratings, withdraws absentees, and ends the tournament after its last round."""
    row = tournaments.get(session, tournament_id)
    if (
        row.state != TournamentState.RUNNING
        or row.round_closed
        or not is_round_complete(session, row)
    ):
        return
    row.round_closed, row.reason = True, ""
    if row.settings.against:  # a grading has nothing to reveal bit by bit
        embargoes.lift(session, row)
    if not embargoes.on(session, row):
        ratings.record_round(session, row, rated)
    before = next_input(session, tournament_id)
    if FORMATS[before.settings.format].is_over(before):
        row.rounds = row.round
        lifecycle.finish(session, row, limits)
        return
    if pause_s := row.settings.pause_s:
        row.next_round_at = utc_now() + timedelta(seconds=pause_s)

    if FORMATS[before.settings.format].eliminates:
        return  # an absentee loses its tie, and is out by that
    for entrant in _absentees(session, row):
        entries.withdraw_entrant(session, row, entrant, "arena", "absent for two rounds running")


def _absentees(session: Session, row: TournamentRow) -> list[EntrantRow]:
    """Those who missed every match of this round, and of the last one that they had before it."""
    query = select(PairingRow).where(
        PairingRow.tournament_id == row.id, col(PairingRow.second_id).is_not(None)
    )

    def missed_rounds(entrant: EntrantRow) -> list[bool]:
        seated = or_(PairingRow.first_id == entrant.id, PairingRow.second_id == entrant.id)
        own = query.where(seated)
        missed: dict[int, bool] = {}
        for p in session.exec(own.order_by(col(PairingRow.round))):
            missed[p.round] = missed.get(p.round, True) and entrant.id in _absent_from(p)
        return list(missed.values())

    latest = session.exec(query.where(PairingRow.round == row.round))
    away = {each for pairing in latest for each in _absent_from(pairing)}
    return [
        entrant
        for entrant in tournaments.active(session, row)
        if entrant.id in away
        and missed_rounds(entrant)[-_ABSENCES_TO_WITHDRAW:] == [True] * _ABSENCES_TO_WITHDRAW
    ]


def _absent_from(p: PairingRow) -> list[int | None]:
    sides = (p.first_id, p.first_absent), (p.second_id, p.second_absent)
    return [entrant_id for entrant_id, absent in sides if absent == p.matches]


def _drop_non_starters(session: Session, row: TournamentRow) -> None:
    """Whoever left before the first round has no place in the schedule or the standings."""
    for entrant in tournaments.entrants(session, row):
        if entrant.status != EntrantStatus.ACTIVE:
            session.delete(entrant)
    for place, entrant in enumerate(tournaments.active(session, row), 1):
        entrant.seed = place


def _pairing(
    row: TournamentRow, settings: Settings, number: int, first: EntrantRow, second: EntrantRow
) -> PairingRow:
    remote = BotKind.REMOTE in (kind_of(first.name), kind_of(second.name))
    return PairingRow(
        tournament_id=row.id,
        round=row.round,
        number=number,
        first_id=first.id,
        second_id=second.id,
        state=PairingState.RUNNING,
        # A remote bot could remember the first match's cards, and tell its partner its own.
        duplicate=not remote,
        on_honour=remote and settings.partner is None,
    )


def _bye(row: TournamentRow, number: int, entrant_id: int) -> PairingRow:
    return PairingRow(
        tournament_id=row.id,
        round=row.round,
        number=number,
        first_id=entrant_id,
        second_id=None,
        state=PairingState.FINISHED,
    )


def _add_jobs(
    session: Session, pairing: PairingRow, boards: int, tables: int, after: int = 0
) -> None:
    """Jobs small enough to fill the tables, and no smaller: each costs two commits, and seats.

    Boards that come `after` others are extra boards.
    """
    size = min(_MOST_BOARDS_A_JOB, math.ceil(boards / tables))
    jobs = [
        {
            "pairing_id": pairing.id,
            "first_board": after + first,
            "boards": min(size, boards - first),
            "extra": after > 0,
        }
        for first in range(0, boards, size)
    ]
    session.connection().execute(insert(JobRow), jobs)
