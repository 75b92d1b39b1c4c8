"""Tells Temporal when this worker has room for another task."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from temporalio.worker import (
    CustomSlotSupplier,
    SlotMarkUsedContext,
    SlotPermit,
    SlotReleaseContext,
    SlotReserveContext,
)

from arena_server.execution.host import CPUS_A_TABLE


class TableSlots(CustomSlotSupplier):
    """A task counts as a whole table, until it turns out to need only one CPU.

    So a worker doesn't hold jobs in a queue of its own while another worker is idle.
    """

    def __init__(self, tables: int) -> None:
        self._free_cpus = tables * CPUS_A_TABLE
        self._freed = asyncio.Event()
        self._loop = asyncio.get_running_loop()

    @contextmanager
    def using(self, cpus: int) -> Iterator[None]:
        """For a running task: gives back the rest of its table."""
        self._add(CPUS_A_TABLE - cpus)
        try:
            yield
        finally:
            self._add(cpus - CPUS_A_TABLE)

    async def reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit:
        while self._free_cpus <= 0:
            self._freed.clear()
            await self._freed.wait()
        self._free_cpus -= CPUS_A_TABLE
        return SlotPermit()

    def try_reserve_slot(self, ctx: SlotReserveContext) -> None:
        """Only eager activities ask, and they would jump the queue."""

    def mark_slot_used(self, ctx: SlotMarkUsedContext) -> None:
        pass

    def release_slot(self, ctx: SlotReleaseContext) -> None:
        """Temporal calls this from its own threads, and even after the loop has closed."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._add, CPUS_A_TABLE)

    def _add(self, cpus: int) -> None:
        self._free_cpus += cpus
        self._freed.set()
