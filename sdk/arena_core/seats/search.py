"""A seat held by house/search or house/master, which think in other processes."""

import random
import time
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

from arena_core.base.process_pool import ProcessPool, cores
from arena_core.referee.clock import RefereeClock
from arena_core.referee.seat import Answer, HostError, Notice
from scopone import Move, View
from scopone.bots import HOUSE, master, search

T = TypeVar("T")
Args = TypeVarTuple("Args")

# Each holds a copy of Numba.
_MOST_PROCESSES = 4

_PLAY: dict[str, Callable[..., Move]] = {"search": search.play, "master": master.play}


class SearchPool(ProcessPool):
    """The processes that all the seats of searching house bots share."""

    def __init__(self, processes: int | None = None) -> None:
        super().__init__(processes or min(max(1, cores() // 2), _MOST_PROCESSES))

    async def run(self, function: Callable[[*Args], T], *args: *Args) -> T:
        try:
            return await super().run(function, *args)
        except BrokenProcessPool as error:
            raise HostError("a process that thinks for a house bot was lost") from error


class SearchSeat:
    """Its clock is its own CPU time, so a queue or a busy machine slows it but never weakens it."""

    def __init__(self, name: str, pool: SearchPool, clock: RefereeClock) -> None:
        self._name = name
        self._search_pool = pool
        self._clock = clock
        self._rng: random.Random

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        self._rng = random.Random(bot_seed)
        await self._search_pool.run(_prepare, self._name)
        return None

    async def ask(self, view: View) -> Answer:
        started_s = self._clock.now()
        if len(view.legal) == 1:
            return Answer(started_s, 0.0, *view.legal[0])
        asked_s = time.monotonic()
        seed = self._rng.getrandbits(64)
        move, elapsed_ms = await self._search_pool.run(_think, self._name, view, seed)
        return Answer(started_s, elapsed_ms, *move, wall_ms=(time.monotonic() - asked_s) * 1000)

    def tell(self, notice: Notice) -> None:
        pass

    async def leave(self) -> None:
        pass


def _prepare(name: str) -> None:
    """Making a player compiles what it needs, once in each process."""
    HOUSE[name](random.Random(0))


def _think(name: str, view: View, seed: int) -> tuple[Move, float]:
    _prepare(name)  # This may not be the process that `join_match` reached.
    began = time.thread_time()
    move = _PLAY[name](view, random.Random(seed), timer=time.thread_time)
    return move, (time.thread_time() - began) * 1000
