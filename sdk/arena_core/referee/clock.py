"""The referee's time: real monotonic time, less any stop of the whole process."""

import asyncio
import heapq
import itertools
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from arena.values import RefereeLoad
from arena_core.referee.admission import AdmissionControl
from arena_core.referee.watchdog import TICK_S, watchdog

# An idle loop's timers are this late too: they are rounded to milliseconds.
_ON_TIME_S = 1.3 * TICK_S
# Reading what piled up during a stall takes several passes of the loop.
_CATCH_UP_TICKS = 5


class Arrival(NamedTuple):
    """When a reply reached this machine, by `time.monotonic`: not before, and not after."""

    earliest_s: float
    latest_s: float


class RefereeClock:
    """Load never slows it. The event loop ticks while any alarm is set, to measure its own lag."""

    def __init__(self) -> None:
        self.admission = AdmissionControl()
        self.doubtful_replies = 0
        self._watchdog = watchdog()
        self.now: Callable[[], float] = self._watchdog.running_s
        self.stopped_by: Callable[[float], float] = self._watchdog.stopped_by
        self._alarms: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._ticked_s: float | None = None
        self._delays_s = deque[float](maxlen=_CATCH_UP_TICKS)

    @property
    def stopped_s(self) -> float:
        """For how long the process has been stopped, in all."""
        return self._watchdog.stopped_s

    def load(self) -> RefereeLoad:
        return RefereeLoad(
            lag_ms=round(self.admission.lag_s * 1000, 2),
            turns_in_flight=self.admission.in_flight,
            turns_held=self.admission.turns_held,
            tables_held=self.admission.tables_held,
            excused_s=round(self.stopped_s, 3),
            doubtful_replies=self.doubtful_replies,
        )

    def behind_s(self) -> float:
        """For how long input may have been waiting for the event loop. 0 unless it has stalled."""
        if self._ticked_s is None:
            return 0.0
        return sum(self._delays_s) + max(0.0, self.now() - self._ticked_s - _ON_TIME_S)

    def call_at(self, when: float, callback: Callable[[], object]) -> None:
        """Calls back once the input that came before `when` has been read. It can't be undone."""
        heapq.heappush(self._alarms, (when, next(self._order), callback))
        if self._ticked_s is None:
            self._ticked_s = self.now()
            asyncio.get_running_loop().call_later(TICK_S, self._tick)

    def call_much_later(self, delay_s: float, callback: Callable[[], object]) -> None:
        """As `call_at`, but the loop doesn't tick, and so use CPU, for the length of the wait."""
        asyncio.get_running_loop().call_later(delay_s, self.call_at, self.now() + delay_s, callback)

    async def sleep_until(self, when: float) -> None:
        while (left_s := when - self.now()) > 0:
            await asyncio.sleep(left_s)

    def _tick(self) -> None:
        assert self._ticked_s is not None
        now_s = self.now()
        step_s, self._ticked_s = now_s - self._ticked_s, now_s
        if not self._alarms and not self.admission.is_holding:
            self._ticked_s = None
            self._delays_s.clear()
            self.admission.rest()
            return
        asyncio.get_running_loop().call_later(TICK_S, self._tick)
        self._delays_s.append(max(0.0, step_s - _ON_TIME_S))
        read_until_s, due = now_s - sum(self._delays_s), []
        while self._alarms and self._alarms[0][0] <= read_until_s:
            due.append(heapq.heappop(self._alarms)[2])
        for callback in due:  # An alarm that one of these sets waits for the next tick.
            callback()
        self.admission.adjust(now_s, max(0.0, step_s - TICK_S))
