"""This machine's tables for hosted bots."""

import asyncio
import math
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import cache, partial
from pathlib import Path

from arena.values import ClockKind, Runtime, Worker
from arena_core.base.limits import Limits
from arena_core.base.tasks import KeyedLocks
from arena_core.processes.interface import Program
from arena_core.referee.clock import RefereeClock
from arena_core.referee.seat import HostError
from arena_core.seats.stdio import StartFailure, StdioSeat
from arena_server.execution.table_pool import GivesWay, Priority, TablePool
from arena_server.sandbox.interface import Sandbox

CPUS_A_TABLE = 2
_RETRY_S = 1.0


def cpus_for(clock: ClockKind) -> int:
    """Under the CPU clock a seat can't cost another any time, so all four share one CPU."""
    return 1 if clock is ClockKind.CPU else CPUS_A_TABLE


class BotHost:
    """A table is known by its first CPU. Each of `tables` can also be two tables of one CPU."""

    def __init__(
        self,
        sandbox: Sandbox,
        program: Callable[[str], Awaitable[Program]],
        tables: int | None,
        clock: RefereeClock,
        limits: Limits,
        *,
        index: int = 0,
    ) -> None:
        """`index` numbers the workers of one machine, so that each uses different CPUs."""
        self.sandbox = sandbox
        self.program = program
        """Finds a bundle by its hash."""
        self.clock = clock
        self.trouble: str | None = None
        """Why work is waiting for the sandbox, if it is."""
        self.on_trouble: Callable[[], None] = lambda: None
        self.trial_locks = KeyedLocks()
        """By bundle, so that a trial that fails never discards the build of one that passes."""
        self._limits = limits
        self._index = index
        self._wanted_tables = tables
        self._tables: TablePool | None = None
        self._checking = asyncio.Lock()

    @property
    def tables(self) -> int:
        return self._wanted_tables or max(1, self.sandbox.cpus // CPUS_A_TABLE)

    @property
    def shares_cpus(self) -> bool:
        cpus = (self._index + 1) * self.tables * CPUS_A_TABLE
        return not self.sandbox.isolates or cpus > self.sandbox.cpus

    async def describe(self, name: str) -> Worker:
        runtimes: Sequence[Runtime] = ()
        try:
            if (trouble := await self.sandbox.trouble()) is None:
                runtimes = await self.sandbox.runtimes()
        except HostError as error:
            trouble = str(error)
        return Worker(
            name=name,
            machine=_machine(),
            cpus=self.sandbox.cpus,
            tables=self.tables,
            busy=math.ceil(self._tables.busy / CPUS_A_TABLE) if self._tables else 0,
            trouble=trouble,
            runtimes=tuple(runtimes),
            load=self.clock.load(),
        )

    @asynccontextmanager
    async def table(
        self,
        priority: Priority,
        team: int | None = None,
        *,
        cpus: int = CPUS_A_TABLE,
        gives_way: GivesWay | None = None,
    ) -> AsyncIterator[int]:
        """Waits for a table, and for the sandbox to work."""
        if self._tables is None:
            await self._wait_for_sandbox()  # only then are its CPUs known
            self._tables = self._tables or TablePool(self.tables * CPUS_A_TABLE)
        async with self._tables.take(priority, team, width=cpus, gives_way=gives_way) as number:
            await self._wait_for_sandbox()
            yield self._index * self.tables * CPUS_A_TABLE + number

    async def build(self, program: Program, table: int) -> None:
        await self.sandbox.build(program, table // CPUS_A_TABLE)

    def prepared(
        self, program: Program, table: int, number: int, clock: ClockKind
    ) -> AbstractAsyncContextManager[None]:
        """Sets up a seat's container, for a seat that will start within the block."""
        return self.sandbox.prepared(program, *_place(table, number, clock))

    def seat(
        self,
        program: Program,
        table: int,
        number: int,
        start_failure: StartFailure,
        clock: ClockKind = ClockKind.WALL,
    ) -> StdioSeat:
        """`clock` is the one that the table was taken for."""
        start = partial(self.sandbox.start, program, *_place(table, number, clock))
        return StdioSeat(start, number, start_failure, self.clock, self._limits)

    async def _wait_for_sandbox(self) -> None:
        async with self._checking:
            try:
                while trouble := await self.sandbox.trouble():
                    self._report(trouble)
                    await asyncio.sleep(_RETRY_S)
            finally:
                self._report(None)

    def _report(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self.on_trouble()


def _place(table: int, seat: int, clock: ClockKind) -> tuple[int, int]:
    """A seat's CPU, as the sandbox's table and side."""
    return divmod(table + seat % cpus_for(clock), CPUS_A_TABLE)


@cache
def _machine() -> str:
    """Containers on one machine have different host names, but one kernel."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    return boot.read_text().strip() if boot.exists() else socket.gethostname()
