"""Referees one job: its first halves with one set of seats, and its second with another."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import TypeAlias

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
) -> list[MatchRecord]:
    """Plays every match of the job. Raises `HostError` if the arena itself fails."""
    records: list[MatchRecord] = []
    for half in (0, 1):
        plans = [plan for plan in job.matches if plan.half == half]
        if not plans:
            continue
        # New seats for the swapped half, so that no bot can remember a duplicate board's cards.
        async with AsyncExitStack() as stack:
            seats = []
            for number, bot in enumerate(plans[0].seats):
                seats.append(make_seat(bot, number))
                stack.push_async_callback(seats[-1].leave)
            for plan in plans:
                show(match := Match(plan, seats, job.timing, clock))
                records.append(await match.play())
    return records
