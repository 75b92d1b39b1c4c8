"""Plays one claimed job at one table of this machine."""

import logging
from collections.abc import Callable
from contextlib import AsyncExitStack

from arena.errors import ArenaError
from arena.values import BotKind, ClockKind
from arena_core.base.names import kind_of
from arena_core.processes.interface import BuildError, Program
from arena_core.referee.job import play_job
from arena_core.referee.public import ObservableMatch
from arena_core.referee.seat import HostError, Seat
from arena_core.seats.house import HouseBots
from arena_core.seats.stdio import StartFailure, StdioSeat
from arena_core.seats.vacant import VacantSeat
from arena_server.execution.claim import CapturedOutput, JobClaim, JobResult
from arena_server.execution.host import BotHost

logger = logging.getLogger(__name__)


async def run_job(
    host: BotHost,
    house: HouseBots,
    table: int,
    claim: JobClaim,
    show: Callable[[ObservableMatch], None],
    remote_seat: Callable[[str, int], Seat] | None = None,
) -> JobResult:
    """Raises HostError if the arena's own machinery fails."""
    timing = claim.job.timing
    on_cpu_clock = timing.clock is ClockKind.CPU
    if on_cpu_clock and claim.bundles and (why := await host.sandbox.cpu_clock_refusal()):
        raise HostError(why)
    programs = {bot: await _built(host, table, bot, sha) for bot, sha in claim.bundles.items()}
    start_failures = {bot: StartFailure(claim.start_failures.get(bot)) for bot in programs}
    seats: list[Seat] = []
    containers = AsyncExitStack()
    second_half = next((plan.seats for plan in claim.job.matches if plan.half), ())

    async def prepare_second_half() -> None:
        for number, bot in enumerate(second_half):
            if bot in programs and start_failures[bot].text is None:
                prepared = host.prepared(programs[bot], table, number, timing.clock)
                await containers.enter_async_context(prepared)

    def make_seat(bot: str, number: int) -> Seat:
        if bot in claim.disqualified:
            seats.append(VacantSeat("disqualified"))
        elif bot in programs:
            seats.append(host.seat(programs[bot], table, number, start_failures[bot], timing.clock))
        elif kind_of(bot) is BotKind.HOUSE:
            seats.append(house.seat(bot))
        else:
            assert remote_seat is not None
            seats.append(remote_seat(bot, number))
        return seats[-1]

    async with containers:
        records = await play_job(claim.job, make_seat, host.clock, show, prepare_second_half)
    outputs = [
        CapturedOutput(*divmod(index, 4), text)
        for index, seat in enumerate(seats)
        if isinstance(seat, StdioSeat) and (text := seat.output.text())
    ]
    return JobResult(
        records,
        outputs,
        on_honour=bool(programs) and not host.sandbox.isolates,
        shared_cpus=bool(programs) and host.shares_cpus and not on_cpu_clock,
        start_failures={bot: each.text for bot, each in start_failures.items() if each.text},
    )


async def _built(host: BotHost, table: int, bot: str, sha256: str) -> Program:
    program = await host.program(sha256)
    try:
        await host.build(program, table)
    except BuildError as error:
        # It built once, for its trial, so what has changed is the arena.
        raise HostError(f"{bot} no longer builds; has its runtime changed?") from error
    return program


def cause_of(error: Exception) -> str:
    """What to record for an error that ended a job or a trial. A bug is logged as well."""
    if isinstance(error, HostError | ArenaError):
        return str(error)
    logger.error("A job or trial failed unexpectedly.", exc_info=error)
    return f"an error in the arena, {type(error).__name__}"
