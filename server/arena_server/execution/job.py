"""Plays one claimed job at one table of this machine."""

import logging
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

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
from arena_server.sandbox.interface import RuntimeChangedError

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
    programs = {bot: await host.program(sha) for bot, sha in claim.bundles.items()}
    start_failures = {bot: StartFailure(claim.start_failures.get(bot)) for bot in programs}
    build_errors = await _build_all(host, table, programs, start_failures)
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
            seat = host.seat(programs[bot], table, number, start_failures[bot], timing.clock)
            if bot in build_errors:
                seat.output.note(build_errors.pop(bot))
            seats.append(seat)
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
        if isinstance(seat, StdioSeat) and (text := seat.output.marked_text())
    ]
    return JobResult(
        records,
        outputs,
        on_honour=bool(programs) and not host.sandbox.isolates,
        shared_cpus=bool(programs) and host.shares_cpus and not on_cpu_clock,
        start_failures={bot: each.text for bot, each in start_failures.items() if each.text},
    )


async def _build_all(
    host: BotHost, table: int, programs: dict[str, Program], start_failures: dict[str, StartFailure]
) -> dict[str, str]:
    """A bot that doesn't build has failed to start. Returns its errors, which are for its team."""
    errors = {}
    for bot, program in programs.items():
        try:
            if start_failures[bot].text is None:
                await rebuild(host, table, bot, program)
        except BuildError as error:
            logger.warning("%s no longer builds, and forfeits its pairing.", bot)
            start_failures[bot].text = "it didn't start: it no longer builds"
            errors[bot] = str(error)
    return errors


async def rebuild(host: BotHost, table: int, bot: str, program: Program) -> None:
    """Builds a bot that has passed its trial, unless this host has its build.

    Raises HostError if the host explains a failure, and BuildError if only the bot does.
    """
    with suppress(BuildError):  # a forfeit must not rest on one bad moment of the machine
        return await host.build(program, table)
    if trouble := await host.sandbox.trouble():
        raise HostError(trouble)
    runtime = program.manifest.runtime
    if all(each.name != runtime for each in await host.sandbox.runtimes()):
        raise HostError(f"this machine has no runtime {runtime}, which {bot} needs")
    try:
        await host.build(program, table)
    except RuntimeChangedError as error:
        raise HostError(f"{bot} no longer builds, and the runtime {runtime} has changed") from error


def cause_of(error: Exception) -> str:
    """What to record for an error that ended a job or a trial. A bug is logged as well."""
    if isinstance(error, HostError | ArenaError):
        return str(error)
    logger.error("A job or trial failed unexpectedly.", exc_info=error)
    return f"an error in the arena, {type(error).__name__}"
