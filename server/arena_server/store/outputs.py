"""What hosted bots printed."""

import zlib
from collections.abc import Iterable

from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.values import Caller, PairingState, SeatOutput
from arena_core.processes.output import split_marks
from arena_server.store import bots, tournaments
from arena_server.store.models import EntrantRow, JobRow, OutputRow, PairingRow

Key = tuple[int, int, int]


def drop(session: Session, dropped: Iterable[Key]) -> None:
    for job_id, half, seat in dropped:
        session.exec(delete(OutputRow).filter_by(job_id=job_id, half=half, seat=seat))


def keys(
    session: Session, bot: str, tournament: str, round: int | None, caller: Caller
) -> list[Key]:
    bots.find_own(session, bot.partition("@")[0], caller)
    entrant = tournaments.find_entrant(session, tournaments.find(session, tournament), bot, caller)
    # A ladder has an entrant for each version: the current one, unless the name holds another.
    version = f"{entrant.name.partition('@')[0]}@{bot.partition('@')[2]}"
    named = select(EntrantRow).filter_by(tournament_id=entrant.tournament_id, name=version)
    entrant = session.exec(named).first() or entrant
    key = (col(OutputRow.job_id), col(OutputRow.half), col(OutputRow.seat))
    query = select(*key).where(OutputRow.entrant_id == entrant.id).order_by(*key)
    if round is not None:
        query = query.join(JobRow).join(PairingRow).where(PairingRow.round == round)
    return list(session.exec(query))


def read(session: Session, key: Key) -> SeatOutput | None:
    """None while its pairing is running: a bot may well print its cards."""
    row = session.get(OutputRow, key)
    job = session.get_one(JobRow, key[0])
    pairing = session.get_one(PairingRow, job.pairing_id)
    if row is None or not job.stored or not PairingState(pairing.state).ended:
        return None
    text, marks = split_marks(zlib.decompress(row.packed).decode())
    return SeatOutput(pairing.round, tuple(job.board_numbers), row.half, row.seat, text, marks)
