"""How far a bot's replies have been read."""

import math

from arena_core.referee.clock import RefereeClock
from arena_core.referee.watchdog import TICK_S

_SHORTEST_STALL_S = 10 * TICK_S
_LONGEST_GAP_S = 5 * TICK_S


class Backlog:
    """A stream gives one frame to each read, so a stall's backlog can outlast the loop's lag.

    It is over once as many replies have been read as turns were open, or the replies pause.
    """

    def __init__(self, clock: RefereeClock) -> None:
        self._clock = clock
        self._replies = 0
        self._since_s = self._last_read_s = -math.inf

    def read_until_s(self) -> float:
        """Every reply that arrived before this time has been read."""
        until_s = self._clock.now() - self._clock.behind_s()
        if self._replies and until_s < self._last_read_s + _LONGEST_GAP_S:
            return min(until_s, self._since_s)
        self._replies = 0
        return until_s

    def count_reply(self, started_s: float, still_open: int) -> None:
        """`started_s` is its turn's. Replies keep their order, so none unread is older."""
        stalled = self._clock.behind_s() >= _SHORTEST_STALL_S
        if stalled or self._replies:
            self._since_s = max(self.read_until_s(), started_s)
            self._replies = still_open if stalled else max(0, self._replies - 1)
            self._last_read_s = self._clock.now()
