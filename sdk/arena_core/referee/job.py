"""Referees one job: its first halves with one set of seats, and its second with another."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

from arena.values import ClockKind
from arena_core.referee.clock import RefereeClock
from arena_core.referee.match import Match
from arena_core.referee.plan import Job
from arena_core.referee.public import ObservableMatch
from arena_core.referee.record import MatchRecord
from arena_core.referee.seat import Seat

SeatMaker: TypeAlias = Callable[[str, int], Seat]
"""Given a bot's name and a seat's number, puts that bot there."""


async def play_job(
    job: Job,
    make_seat: SeatMaker,
    clock: RefereeClock,
    show: Callable[[ObservableMatch], None] = lambda _: None,
    prepare_second_half: Callable[[], Awaitable[None]] | None = None,
) -> list[MatchRecord]:
    """Plays every match of the job. Raises `HostError` if the arena itself fails.

    `prepare_second_half` starts background work as early as that can cost no seat any time: under
    the CPU clock after the first match, and otherwise as the first half's seats leave.
    """
    records: list[MatchRecord] = []
    for half in (0, 1):
        plans = [plan for plan in job.matches if plan.half == half]
        if not plans:
            continue
        # New seats for the swapped half, so that no bot can remember a duplicate board's cards.
        seats: list[Seat] = []
        try:
            for number, bot in enumerate(plans[0].seats):
                seats.append(make_seat(bot, number))
            for plan in plans:
                show(match := Match(plan, seats, job.timing, clock))
                records.append(await match.play())
                if prepare_second_half and (job.timing.clock is ClockKind.CPU or plan is plans[-1]):
                    await prepare_second_half()
                    prepare_second_half = None
        finally:
            await _leave(seats)
    return records


async def _leave(seats: Sequence[Seat]) -> None:
    """All at once, and all of them even if one fails."""
    for result in await asyncio.gather(*(seat.leave() for seat in seats), return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
