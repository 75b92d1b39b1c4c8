"""Lends the workers' idle tables to a ladder. Temporal orders waiting tasks, but stops none."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

from arena_core.base.tasks import is_set_within
from arena_server.execution.table_pool import GivesWay

# A worker that joins brings tables, and says nothing here.
_POLL_S = 2.0


class SpareTables:
    """Counts in CPUs, as a job under the CPU clock takes half a table."""

    def __init__(self, cpus: Callable[[], int]) -> None:
        self._cpus = cpus
        self._taken = 0
        self._loans: dict[asyncio.Event, tuple[int, GivesWay]] = {}
        self._freed = asyncio.Event()

    @contextmanager
    def taking(self, cpus: int) -> Iterator[None]:
        """Counts a task that waits for a table or holds one."""
        self._taken += cpus
        try:
            yield
        finally:
            self._taken -= cpus
            self._freed.set()
            self._freed = asyncio.Event()

    def recall(self, trial_team: int | None) -> None:
        """Asks for the latest loans back, until there is room for every task that is counted."""
        excess = self._taken - self._cpus()
        for recalled, (cpus, gives_way) in reversed(self._loans.items()):
            if recalled.is_set() or (excess > 0 and gives_way(trial_team)):
                recalled.set()
                excess -= cpus

    @asynccontextmanager
    async def borrowed(self, cpus: int, gives_way: GivesWay) -> AsyncIterator[asyncio.Event]:
        """Waits until a table is idle. The event is set when it must be given back."""
        while self._taken + cpus > self._cpus():
            await is_set_within(self._freed, _POLL_S)
        self._loans[recalled := asyncio.Event()] = cpus, gives_way
        try:
            with self.taking(cpus):
                yield recalled
        finally:
            del self._loans[recalled]
