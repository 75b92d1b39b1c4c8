"""Long sums, done in other processes so that they can't hold up a match.

rustworkx and SciPy are imported only over there, which also keeps the server small.
"""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

from arena_server.ratings.results import Boards, Estimate
from arena_server.tournaments.field import Contender, Round

T = TypeVar("T")
Args = TypeVarTuple("Args")

_NICENESS = 10


class Compute:
    def __init__(self, processes: int = 2) -> None:
        self._processes = processes
        self._pool = process_pool(processes)
        self._spare = asyncio.Lock()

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
        async with self._spare:
            return await self.run(function, *args)

    async def pair_swiss(
        self, field: Sequence[Contender], rounds_left: int, plan: Sequence[Round]
    ) -> tuple[Round, Sequence[Round]]:
        return await self.run(_pair_swiss, field, rounds_left, plan)

    async def fit(self, boards: Sequence[Boards]) -> list[Estimate]:
        return await self.run(_fit, boards)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for child in multiprocessing.active_children():
            child.kill()


def cores() -> int:
    """The CPUs that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def process_pool(processes: int) -> ProcessPoolExecutor:
    """Processes that leave Ctrl-C to their parent, and end when it does, however it does."""
    # Forking beside gRPC's threads is unsafe.
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _serve_parent)


def _serve_parent() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_NICENESS)  # the referee and the bots, whose clocks are real, come first
    # Idle BLAS threads spin, on the cores that bots are thinking with.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.Thread(target=end_with_parent, daemon=True).start()


def _pair_swiss(
    field: Sequence[Contender], rounds_left: int, plan: Sequence[Round]
) -> tuple[Round, Sequence[Round]]:
    from arena_server.tournaments.swiss import pair_swiss

    return pair_swiss(field, rounds_left, plan)


def _fit(boards: Sequence[Boards]) -> list[Estimate]:
    from arena_server.ratings.elo import fit

    return fit(boards)
