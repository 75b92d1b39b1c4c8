"""Makes the referee's seats for bots on this machine."""

import asyncio
from functools import partial
from typing import Final, Self

from arena_cli.local.launcher import LocalLauncher
from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.seat import LocalSeat
from arena_core.base.limits import Limits
from arena_core.base.names import SEARCHERS
from arena_core.processes.interface import OutputSink
from arena_core.processes.supervised import SupervisedProcess
from arena_core.referee.clock import RefereeClock
from arena_core.referee.plan import Timing
from arena_core.referee.seat import Seat
from arena_core.seats.house import HouseSeat
from arena_core.seats.search import SearchPool, SearchSeat
from scopone.bots import HOUSE


class LocalRunner:
    """Seats bots within one event loop. Leaving the block ends all their processes."""

    def __init__(self, timing: Timing) -> None:
        self.clock: Final = RefereeClock()
        self.limits: Final = timing.applied_to(Limits())
        self._sandbox = LocalLauncher(self.limits)
        self._seats: list[Seat] = []
        self._search_pool: SearchPool | None = None

    def seat(self, bot: PreparedBot, number: int) -> Seat:
        """A house bot's seat, or else a `LocalSeat`, whose process starts with its first match."""
        if bot.name in SEARCHERS and bot.house:
            self._search_pool = self._search_pool or SearchPool(processes=1)
            return SearchSeat(bot.house, self._search_pool, self.clock)
        if bot.house:
            return HouseSeat(HOUSE[bot.house], self.clock)
        seat = LocalSeat(partial(self.start, bot), number, self.clock, self.limits)
        self._seats.append(seat)
        return seat

    async def start(self, bot: PreparedBot, sink: OutputSink) -> SupervisedProcess:
        """A bare process of a bot that is no house bot."""
        return await self._sandbox.start_in(bot.folder, bot.run, sink, bot.variables)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(seat.leave() for seat in self._seats))
        await self._sandbox.close()
        if self._search_pool:
            self._search_pool.close(wait=True)
