"""CPU-bound work, done in other processes so that it can't hold up a match.

rustworkx and NumPy are imported only in those processes, which also keeps the server small.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

from arena_core.base.process_pool import ProcessPool

T = TypeVar("T")
Args = TypeVarTuple("Args")


class ComputePool(ProcessPool):
    def __init__(self, processes: int = 2) -> None:
        super().__init__(processes)
        self._client_lock = asyncio.Lock()

    async def run(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """Calls a pure function in another process; again in a new one, if that is lost."""
        try:
            return await super().run(function, *args)
        except BrokenProcessPool:
            return await super().run(function, *args)

    async def run_for_a_client(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """One at a time, however many ask, which leaves a process free to pair the next round."""
        async with self._client_lock:
            return await self.run(function, *args)
