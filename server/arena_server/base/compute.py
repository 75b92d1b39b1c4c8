"""CPU-bound work, done in other processes so that it can't hold up a match.

rustworkx and NumPy are imported only in those processes, which also keeps the server small.
"""

import asyncio
import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

from arena.values import Rating
from arena_core.base.process_pool import process_pool
from arena_core.ratings.results import BoardResults

T = TypeVar("T")
Args = TypeVarTuple("Args")


class ComputePool:
    def __init__(self, processes: int = 2) -> None:
        self._processes = processes
        self._pool = process_pool(processes)
        self._client_lock = asyncio.Lock()

    async def run(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """Calls a pure function in another process; again in a new one, if that is killed."""
        loop, pool = asyncio.get_running_loop(), self._pool
        try:
            return await loop.run_in_executor(pool, function, *args)
        except BrokenProcessPool:
            if pool is self._pool:
                self._pool = process_pool(self._processes)
            return await loop.run_in_executor(self._pool, function, *args)

    async def run_for_a_client(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """One at a time, however many ask, which leaves a process free to pair the next round."""
        async with self._client_lock:
            return await self.run(function, *args)

    async def fit(self, boards: Sequence[BoardResults]) -> list[Rating]:
        return await self.run(_fit, boards)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for child in multiprocessing.active_children():
            child.kill()


def _fit(boards: Sequence[BoardResults]) -> list[Rating]:
    from arena_core.ratings.elo import fit

    return fit(boards)
