"""A job's life: waiting, claimed, and then stored or discarded."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import bindparam, delete, insert
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from arena.errors import NotFoundError
from arena.values import EntrantStatus, PairingState, TournamentState
from arena_core.base.phrases import command
from arena_core.formats.registry import FORMATS, is_continuous
from arena_core.referee.plan import Timing
from arena_core.referee.record import MatchRecord
from arena_core.referee.totals import PairingTotals
from arena_server.execution.claim import CapturedOutput, JobClaim, JobResult, WaitingJob
from arena_server.execution.table_pool import Priority
from arena_server.jobs import scoring
from arena_server.store import embargoes, results, summaries, tournaments
from arena_server.store.models import (
    BotRow,
    DiscardRow,
    EntrantRow,
    JobRow,
    MatchRow,
    OutputRow,
    PairingRow,
    TournamentRow,
)
from arena_server.store.packing import pack

FAILURES_TO_HOLD = 3
_INTERRUPTED = "it was interrupted: its server or worker stopped, or gave way"

# Every job runs these, and building a query costs more than running it.
_WITH_PARENTS = (
    select(JobRow, PairingRow, TournamentRow)
    .select_from(JobRow)
    .join(PairingRow)
    .join(TournamentRow)
    .where(JobRow.id == bindparam("job"))
)
_ENTRANTS = select(EntrantRow).where(col(EntrantRow.id).in_(bindparam("ids", expanding=True)))
_DUE = ~col(JobRow.stored) & (~col(JobRow.extra) | (col(PairingRow.extra_boards) > 0))


def waiting(session: Session, row: TournamentRow, most: int) -> list[WaitingJob]:
    """Unstored jobs of the running pairings, the first boards of every pairing first."""
    first, second = aliased(EntrantRow), aliased(EntrantRow)
    first_bot, second_bot = aliased(BotRow), aliased(BotRow)
    columns: list[Any] = [JobRow.id, JobRow.attempt, PairingRow.id, first.name, second.name]
    columns += [first_bot.team_id, second_bot.team_id]
    query = (
        select(*columns)
        .join(PairingRow, col(PairingRow.id) == JobRow.pairing_id)
        .join(first, col(first.id) == PairingRow.first_id)
        .join(second, col(second.id) == PairingRow.second_id)
        .join(first_bot, col(first_bot.id) == first.bot_id)
        .join(second_bot, col(second_bot.id) == second.bot_id)
        .where(PairingRow.tournament_id == row.id)
        .where(PairingRow.state == PairingState.RUNNING, _DUE)
        .order_by(col(JobRow.first_board), col(JobRow.id))
        .limit(most)
    )
    settings = row.settings
    partner = (settings.partner,) if settings.partner else ()
    priority = Priority.LADDER if is_continuous(settings) else Priority.TOURNAMENT
    return [
        WaitingJob(
            job,
            row.id,
            pairing,
            (a, b, *partner),
            priority if row.challenger_id is None else Priority.PRACTICE,
            settings.fixed_pace,
            settings.clock,
            tuple(teams),
            attempts,
        )
        for job, attempts, pairing, a, b, *teams in session.exec(query)
    ]


def claim(session: Session, job_id: int) -> JobClaim | None:
    """Starts the next attempt, which ends any earlier one. None if the job is not to be played."""
    job, pairing, row = _with_parents(session, job_id)
    if job.stored or pairing.state != PairingState.RUNNING or row.state != TournamentState.RUNNING:
        return None
    if job.extra and not pairing.extra_boards:
        return None
    if job.claimed:
        discard(session, job, _INTERRUPTED)
    job.attempt += 1
    job.claimed = True
    return _claim(session, job, pairing, row)


def open_claim(session: Session, job_id: int, attempt: int) -> JobClaim | None:
    """The claim on an attempt, for as long as that could still be stored."""
    return (
        _claim(session, *_with_parents(session, job_id))
        if is_open(session, job_id, attempt)
        else None
    )


def is_open(session: Session, job_id: int, attempt: int) -> bool:
    return open_attempt(session, job_id) == attempt


def open_attempt(session: Session, job_id: int) -> int | None:
    job = session.get(JobRow, job_id)
    return job.attempt if job is not None and job.claimed else None


def is_stored(session: Session, job_id: int) -> bool:
    return session.get_one(JobRow, job_id).stored


def counts(session: Session) -> tuple[int, int]:
    """How many jobs of the tournaments under way are waiting, and how many are being played."""
    query = (
        select(JobRow.claimed, func.count())
        .join(PairingRow)
        .join(TournamentRow)
        .where(col(TournamentRow.state).in_(tournaments.LIVE), _DUE)
        .where(results.UNENDED)
        .group_by(col(JobRow.claimed))
    )
    by_claimed = dict(session.exec(query).all())
    return by_claimed.get(False, 0), by_claimed.get(True, 0)


def store(session: Session, job_id: int, attempt: int, played: JobResult) -> bool:
    """Stores an attempt's matches if it is the job's latest. Returns whether they are stored."""
    job, pairing, row = _with_parents(session, job_id)
    if job.attempt != attempt or not job.claimed:
        return job.attempt == attempt and job.stored
    job.claimed, job.stored = False, True
    session.connection().execute(insert(MatchRow), [_columns(pairing, r) for r in played.records])
    summaries.add(session, pairing, played.records)
    _keep_output(session, job, pairing, played.outputs)
    pairing.on_honour |= played.on_honour
    pairing.shared_cpus |= played.shared_cpus
    totals = results.totals_of(pairing) + PairingTotals.of(played.records)
    results.set_totals(pairing, totals)
    settings = row.settings
    format, stage = FORMATS[settings.format], (settings, pairing.round, row.rounds)
    boards = format.boards(*stage)
    if totals.matches == 2 * boards and totals.level:
        pairing.extra_boards = format.extra_boards(*stage)
    if totals.matches == 2 * (boards + pairing.extra_boards):
        pairing.state = PairingState.FINISHED
        pairing.rated = totals.rated
        if play := FORMATS[settings.format].continuous:
            scoring.count(session, play, pairing)
    return True


def fail(session: Session, job_id: int, attempt: int, cause: str) -> int | None:
    """Ends an attempt as a host failure, and returns its number; None if it wasn't open.

    The third failure holds the job's pairing for the organiser.
    """
    job, pairing, row = _with_parents(session, job_id)
    if attempt != job.attempt or not job.claimed:
        return None
    discard(session, job, cause)
    job.failures += 1
    if job.failures >= FAILURES_TO_HOLD and pairing.state == PairingState.RUNNING:
        pairing.state = PairingState.HELD
        subject = f"round {pairing.round}, pairing {pairing.number}"
        tournaments.record_act(session, row, "arena", "hold", subject, cause)
        row.reason = (
            f"{subject} is held after {FAILURES_TO_HOLD} failures ({cause}). "
            f"Mend that, then run: {command('tournament', 'resume', row.name)}"
        )
    return job.attempt


def interrupt(session: Session, job_id: int) -> None:
    """Ends the open attempt, if there is one, which tells its worker to stop."""
    if (job := session.get_one(JobRow, job_id)).claimed:
        discard(session, job, _INTERRUPTED)


def abandon(session: Session, row: TournamentRow, cause: str) -> None:
    for pairing in results.unended(session, row):
        pairing.state = PairingState.ABANDONED
        for job in of_pairing(session, pairing):
            if job.claimed:
                discard(session, job, cause)


def discard(session: Session, job: JobRow, cause: str) -> None:
    session.add(DiscardRow(job_id=job.id, attempt=job.attempt, cause=cause))
    job.claimed = job.stored = False


def of_pairing(session: Session, pairing: PairingRow) -> Sequence[JobRow]:
    query = select(JobRow).where(JobRow.pairing_id == pairing.id)
    return session.exec(query.order_by(col(JobRow.id))).all()


def _with_parents(session: Session, job_id: int) -> tuple[JobRow, PairingRow, TournamentRow]:
    if (found := session.exec(_WITH_PARENTS, params={"job": job_id}).first()) is None:
        raise NotFoundError(f"there is no job {job_id}.")
    return found


def _claim(session: Session, job: JobRow, pairing: PairingRow, row: TournamentRow) -> JobClaim:
    ids = (pairing.first_id, pairing.second_id)
    found = {e.id: e for e in session.exec(_ENTRANTS, params={"ids": ids})}
    first, second = (found[each] for each in ids if each is not None)
    timing = Timing.of(row.settings)
    plan = results.plan_of(session, row, pairing, (first.name, second.name))
    out = frozenset(e.name for e in (first, second) if e.status == EntrantStatus.DISQUALIFIED)
    bundles = {e.name: e.sha256 for e in (first, second) if e.sha256 and e.name not in out}
    return JobClaim(
        job.id,
        job.attempt,
        plan.job(job.board_numbers, job.attempt, timing),
        out,
        bundles,
        embargoed=row.private or embargoes.on(session, row) is not None,
    )


def _columns(pairing: PairingRow, record: MatchRecord) -> dict[str, object]:
    plan, outcome = record.plan, record.outcome
    return {
        "pairing_id": pairing.id,
        "board": plan.board,
        "half": plan.half,
        "attempt": plan.attempt,
        "score_0": outcome.score[0],
        "score_1": outcome.score[1],
        "winner": outcome.winner,
        "forfeit": outcome.forfeit,
        "packed": pack(outcome),
    }


def _keep_output(
    session: Session, job: JobRow, pairing: PairingRow, outputs: Iterable[CapturedOutput]
) -> None:
    """In place of the output of an attempt that no longer counts."""
    if job.attempt > 1:
        session.exec(delete(OutputRow).where(col(OutputRow.job_id) == job.id))
    for each in outputs:
        owner = pairing.first_id if each.seat % 2 == each.half else pairing.second_id
        assert owner is not None
        packed = zlib.compress(each.text.encode(errors="replace"), 1)
        session.add(
            OutputRow(
                job_id=job.id, half=each.half, seat=each.seat, entrant_id=owner, packed=packed
            )
        )
