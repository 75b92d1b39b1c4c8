"""A seat held by house/search, which thinks in other processes."""

import random
import time
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

from arena_core.base.process_pool import ProcessPool, cores
from arena_core.referee.clock import RefereeClock
from arena_core.referee.seat import Answer, HostError, Notice
from scopone import Move, View
from scopone.bots import search

T = TypeVar("T")
Args = TypeVarTuple("Args")

# Each holds a copy of Numba.
_MOST_PROCESSES = 4


class SearchPool(ProcessPool):
    """The processes that all of house/search's seats share."""

    def __init__(self, processes: int | None = None) -> None:
        super().__init__(processes or min(max(1, cores() // 2), _MOST_PROCESSES))

    async def run(self, function: Callable[[*Args], T], *args: *Args) -> T:
        try:
            return await super().run(function, *args)
        except BrokenProcessPool as error:
            raise HostError("a process that thinks for house/search was lost") from error


class SearchSeat:
    """Its clock is its own CPU time, so a queue or a busy machine slows it but never weakens it."""

    def __init__(self, pool: SearchPool, clock: RefereeClock) -> None:
        self._search_pool = pool
        self._clock = clock
        self._rng: random.Random

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        self._rng = random.Random(bot_seed)
        await self._search_pool.run(_prepare)
        return None

    async def ask(self, view: View) -> Answer:
        started_s = self._clock.now()
        if len(view.legal) == 1:
            return Answer(started_s, 0.0, *view.legal[0])
        asked_s = time.monotonic()
        move, elapsed_ms = await self._search_pool.run(_think, view, self._rng.getrandbits(64))
        return Answer(started_s, elapsed_ms, *move, wall_ms=(time.monotonic() - asked_s) * 1000)

    def tell(self, notice: Notice) -> None:
        pass

    async def leave(self) -> None:
        pass


def _prepare() -> None:
    from scopone import fast

    fast.warm_up()


def _think(view: View, seed: int) -> tuple[Move, float]:
    _prepare()  # This may not be the process that `join_match` reached.
    began = time.thread_time()
    move = search.play(view, random.Random(seed), timer=time.thread_time)
    return move, (time.thread_time() - began) * 1000
