"""The built-in bots that a server offers, and their seats."""

import asyncio
import random
import time
from collections.abc import Callable
from importlib.util import find_spec

from arena_core.base.names import HOUSE_TEAM, NEEDS_NUMBA, SEARCHERS
from arena_core.referee.clock import RefereeClock
from arena_core.referee.seat import Answer, HostError, Notice, Seat
from arena_core.seats.search import SearchPool, SearchSeat
from scopone import Move, Player, View
from scopone.bots import HOUSE


class HouseBots:
    """Seats each house bot where it belongs: on the event loop, or in other processes."""

    def __init__(self, clock: RefereeClock) -> None:
        self._clock = clock
        self.search_pool = SearchPool() if find_spec("numba") else None
        self.offered = [
            name for name in HOUSE if self.search_pool or f"{HOUSE_TEAM}/{name}" not in SEARCHERS
        ]

    def seat(self, bot: str) -> Seat:
        name = bot.partition("/")[2]
        if bot not in SEARCHERS:
            return HouseSeat(HOUSE[name], self._clock)
        if self.search_pool is None:  # An earlier server on this database had Numba.
            raise HostError(NEEDS_NUMBA.format(bot=bot))
        return SearchSeat(name, self.search_pool, self._clock)

    def close(self) -> None:
        if self.search_pool:
            self.search_pool.close()


class HouseSeat:
    """Plays on the event loop, so it is for bots that take microseconds."""

    def __init__(self, make_player: Callable[[random.Random], Player], clock: RefereeClock) -> None:
        self._make_player = make_player
        self._clock = clock
        self._play: Player

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        self._play = self._make_player(random.Random(bot_seed))
        return None

    async def ask(self, view: View) -> Answer:
        if view.seat == 0:
            await asyncio.sleep(0)  # or a table of house bots would never let others play
        started_s, asked_s, began = self._clock.now(), time.monotonic(), time.thread_time()
        choice = self._play(view)
        elapsed_ms = (time.thread_time() - began) * 1000
        wall_ms = (time.monotonic() - asked_s) * 1000
        if isinstance(choice, Move):
            return Answer(started_s, elapsed_ms, choice.card, choice.captured, wall_ms=wall_ms)
        return Answer(started_s, elapsed_ms, choice, wall_ms=wall_ms)

    def tell(self, notice: Notice) -> None:
        pass

    async def leave(self) -> None:
        pass
