"""Admission control: under overload, turns and tables wait with their clocks not started."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

_LAG_SHARE = 0.025
"""Of the shortest running clock."""
_LEAST_LAG_TARGET_S = 0.003
# The lag may be another program's doing, and play must go on even then.
_FEWEST_TURNS = 8
_FIRST_LIMIT = 128
_LONGEST_TABLE_WAIT_S = 1.0
_SMOOTHING = 0.1
_DECREASE = 0.8
_DECREASE_EVERY_S = 0.1


class TurnSource(Protocol):
    """One bot's turns."""

    @property
    def sendable(self) -> int:
        """How many of them wait for admission alone."""

    def send_admitted(self) -> None:
        """Sends one, and asks for admission again if it has more."""


class AdmissionControl:
    """Limits the turns in flight by additive increase and multiplicative decrease, as TCP does.

    Bots that wait are served in rotation, one turn each, and practice last. The limit grows at
    every tick without lag, so bots that sit on their turns can't keep others out.
    """

    def __init__(self) -> None:
        self.lag_s = 0.0
        """How late the event loop's ticks are: a moving average."""
        self.in_flight = 0
        self.limit = _FIRST_LIMIT
        self._sources: dict[TurnSource, None] = {}
        self._practice_sources: dict[TurnSource, None] = {}
        self._tables = deque[asyncio.Future[None]]()
        self._clocks_ms = Counter[int]()
        self._decreased_s = self._table_opened_s = -math.inf

    @property
    def turns_held(self) -> int:
        return sum(source.sendable for source in self._sources | self._practice_sources)

    @property
    def tables_held(self) -> int:
        return sum(not table.done() for table in self._tables)

    @property
    def is_holding(self) -> bool:
        return bool(self._sources or self._practice_sources or self._tables)

    @contextmanager
    def running(self, move_ms: int) -> Iterator[None]:
        """Holds the lag to what suits this clock, for as long as the block lasts."""
        self._clocks_ms[move_ms] += 1
        try:
            yield
        finally:
            self._clocks_ms -= Counter([move_ms])

    def enqueue(self, source: TurnSource, *, practice: bool) -> None:
        """For a source that finds `in_flight` at `limit`. Nobody waits while there is room."""
        (self._practice_sources if practice else self._sources)[source] = None

    def release(self, turns: int) -> None:
        """Counts turns out of flight, and gives the room to those who wait."""
        self.in_flight -= turns
        while self.in_flight < self.limit and (sources := self._sources or self._practice_sources):
            del sources[source := next(iter(sources))]
            source.send_admitted()

    async def room_for_table(self) -> None:
        """Waits, first come first served, while the tables that are open are too many."""
        if self._tables or self._sources or self._lags():
            self._tables.append(opened := asyncio.get_running_loop().create_future())
            await opened

    def adjust(self, now_s: float, lag_s: float) -> None:
        """Takes the lag of one tick."""
        self.lag_s += _SMOOTHING * (lag_s - self.lag_s)
        if lags := self._lags():
            # A stall that is over has a long tail in the average, and must count only once.
            if lag_s >= self.lag_s and now_s >= self._decreased_s + _DECREASE_EVERY_S:
                self._decreased_s = now_s
                self.limit = max(_FEWEST_TURNS, int(min(self.limit, self.in_flight) * _DECREASE))
        elif self._sources or self._practice_sources:
            self.limit += 1
            self.release(0)
        overdue = now_s >= self._table_opened_s + _LONGEST_TABLE_WAIT_S
        if self._tables and (overdue or not (lags or self._sources)):
            self._table_opened_s = now_s
            if not (opened := self._tables.popleft()).done():
                opened.set_result(None)

    def rest(self) -> None:
        """No clock is running, so there is no lag to measure."""
        self.lag_s, self.limit = 0.0, _FIRST_LIMIT

    def _lags(self) -> bool:
        shortest_s = min(self._clocks_ms, default=math.inf) / 1000
        return self.lag_s > max(_LEAST_LAG_TARGET_S, _LAG_SHARE * shortest_s)
