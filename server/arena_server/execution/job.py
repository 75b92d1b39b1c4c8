"""Plays one claimed job at one table of this machine."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from arena.errors import ArenaError
from arena.values import BotKind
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


@dataclass
class JobExecution:
    host: BotHost
    house: HouseBots
    table: int
    remote_seat: Callable[[str, int], Seat] | None = None
    start_failures: defaultdict[str, StartFailure] = field(
        default_factory=lambda: defaultdict(StartFailure)
    )

    async def play(self, claim: JobClaim, show: Callable[[ObservableMatch], None]) -> JobResult:
        """Raises HostError if the arena's own machinery fails."""
        programs = {bot: await self._built(bot, sha) for bot, sha in claim.bundles.items()}
        seats: list[Seat] = []

        def make_seat(bot: str, number: int) -> Seat:
            seats.append(self._seat(claim, programs.get(bot), bot, number))
            return seats[-1]

        records = await play_job(claim.job, make_seat, self.host.clock, show)
        outputs = [
            CapturedOutput(*divmod(index, 4), text)
            for index, seat in enumerate(seats)
            if isinstance(seat, StdioSeat) and (text := seat.output.text())
        ]
        return JobResult(
            records,
            outputs,
            on_honour=bool(programs) and not self.host.sandbox.isolates,
            shared_cpus=bool(programs) and self.host.shares_cpus,
        )

    async def _built(self, bot: str, sha256: str) -> Program:
        program = await self.host.program(sha256)
        try:
            await self.host.sandbox.build(program, self.table)
        except BuildError as error:
            # It built once, for its trial, so what has changed is the arena.
            raise HostError(f"{bot} no longer builds; has its runtime changed?") from error
        return program

    def _seat(self, claim: JobClaim, program: Program | None, bot: str, number: int) -> Seat:
        if bot in claim.disqualified:
            return VacantSeat("disqualified")
        if program is not None:
            return self.host.seat(program, self.table, number, self.start_failures[bot])
        if kind_of(bot) is BotKind.HOUSE:
            return self.house.seat(bot)
        assert self.remote_seat is not None
        return self.remote_seat(bot, number)


def cause_of(error: Exception) -> str:
    """What to record for an error that ended a job or a trial. A bug is logged as well."""
    if isinstance(error, HostError | ArenaError):
        return str(error)
    logger.error("A job or trial failed unexpectedly.", exc_info=error)
    return f"an error in the arena, {type(error).__name__}"
