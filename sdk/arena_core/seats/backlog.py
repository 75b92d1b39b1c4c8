"""How far a bot's replies have been read."""

import math

from arena_core.referee.clock import RefereeClock
from arena_core.referee.watchdog import TICK_S

_SHORTEST_STALL_S = 10 * TICK_S
_LONGEST_GAP_S = 5 * TICK_S


class Backlog:
    """The replies that queued up on one connection while the event loop was stalled.

    gRPC hands them over one frame at a time, so some are still unread after the loop is on time
    again. The backlog ends when every turn that was open has been answered, or the replies pause.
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
        """Replies are read in order, so every unread one arrived after this one's turn started."""
        stalled = still_open and self._clock.behind_s() >= _SHORTEST_STALL_S
        if stalled or self._replies:
            self._since_s = max(self.read_until_s(), started_s)
            self._replies = still_open if stalled else max(0, self._replies - 1)
            self._last_read_s = self._clock.now()
