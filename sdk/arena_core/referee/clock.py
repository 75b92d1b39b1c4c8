"""The referee's time, which stands still while the process is stalled."""

import asyncio
import heapq
import itertools
import sys
import time
from collections.abc import Callable

# Windows wakes a sleeper only about every 16 ms.
TICK_S = 0.016 if sys.platform == "win32" else 0.005
_LONGEST_STEP_S = 2 * TICK_S
_LATE_TICK_S = 1.6 * TICK_S
_LAGGING_STEP_S = TICK_S / 5
_LONGEST_RECOVERY_S = 0.25


class FairClock:
    """Seconds during which this process was able to listen.

    The event loop ticks every few milliseconds while any alarm is set, and the clock advances by
    at most two ticks' worth between one tick and the next. So a stopped process, a long garbage
    collection or a blocked loop costs a bot about 10 ms, however long it lasts. After a late
    tick it advances by only a fifth of one: a turn and its reply take many passes of the loop, and
    while those are slow the delay is the server's. That lasts until ticks have been punctual for
    as long as they were late, since whatever starves the loop starves gRPC's threads too, unseen
    and at other moments. Whoever measures an interval must keep an alarm set during it.
    """

    def __init__(self, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._monotonic = monotonic
        self._ticked_at = monotonic()
        self._at_tick = 0.0
        self._most_s = _LONGEST_STEP_S
        self._alarms: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._ticking = False
        self._recovery_s = 0.0

    def now(self) -> float:
        step = self._monotonic() - self._ticked_at
        return self._at_tick + (step if step < self._most_s else self._most_s)

    def call_at(self, when: float, callback: Callable[[], object]) -> None:
        """Calls back at the first tick from `when` on. An alarm can't be taken back."""
        heapq.heappush(self._alarms, (when, next(self._order), callback))
        if not self._ticking:
            self._advance()

    async def sleep_until(self, when: float) -> None:
        rung = asyncio.Event()
        self.call_at(when, rung.set)
        await rung.wait()

    def _advance(self) -> None:
        waited_s = self._monotonic() - self._ticked_at
        if self._ticking and waited_s > _LATE_TICK_S:
            self._recovery_s = min(self._recovery_s + waited_s - TICK_S, _LONGEST_RECOVERY_S)
        else:
            self._recovery_s = max(self._recovery_s - waited_s, 0.0)
        self._at_tick, self._ticked_at = self.now(), self._monotonic()
        self._most_s = _LAGGING_STEP_S if self._recovery_s else _LONGEST_STEP_S
        self._ticking = bool(self._alarms)
        if self._ticking:
            asyncio.get_running_loop().call_later(TICK_S, self._tick)

    def _tick(self) -> None:
        self._advance()
        while self._alarms and self._alarms[0][0] <= self._at_tick:
            heapq.heappop(self._alarms)[2]()
