"""Reading a bot's output: when it arrived, and how much of the event loop it may take."""

import array
import asyncio
import math
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from arena_core.referee.clock import Arrival
from arena_core.referee.watchdog import watchdog

if sys.platform != "win32":
    import fcntl
    import termios

_LOOP_SHARE = 0.05
_MOST_CREDIT_S = 0.005
_CREDIT_A_MESSAGE_S = 0.0002
_COST_A_PIECE_S = 0.00002
# No parsing is slower. The rest of a slow read is a garbage collection, which is not the bot's.
_MOST_COST_A_BYTE_S = 0.5e-6
_MOST_MARKS = 1024


class ArrivalStamps:
    """While the event loop is busy, the watchdog's thread notes when bytes reach a pipe."""

    def __init__(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport
        self.awaited = False
        """Whether a reply is due. Only then is the pipe looked at: most seats are idle."""
        self._read = self._seen = 0
        self._checked_s = -math.inf
        self._marks = deque[tuple[int, Arrival]](maxlen=_MOST_MARKS)
        """How many bytes had come in all, and when the last of them did."""
        self.latest: Arrival | None = None
        """Of the bytes that were read last. None if the loop was the first to see them."""
        if sys.platform != "win32" and not transport.is_closing():
            file = transport.get_extra_info("pipe") or transport.get_extra_info("socket")
            self._descriptor = file.fileno()
        watchdog().watch(self)

    def sample(self) -> None:
        if sys.platform == "win32" or not self.awaited or self._transport.is_closing():
            return
        # In this order, a read by the loop meanwhile can only make the count too low.
        read, began_s, unread = self._read, time.monotonic(), array.array("i", [0])
        with suppress(OSError):
            fcntl.ioctl(self._descriptor, termios.FIONREAD, unread)
        if unread[0] and read + unread[0] > self._seen:
            self._seen = read + unread[0]
            self._marks.append((self._seen, Arrival(self._checked_s, time.monotonic())))
        self._checked_s = began_s

    def count(self, read: int) -> None:
        """Sets `latest` for bytes that the loop has just read."""
        before, marks = self._read, self._marks
        self._read += read
        self.latest = None
        while marks and marks[0][0] <= before:
            marks.popleft()
        if marks:
            earliest_s = marks[0][1].earliest_s
            ends = (mark.latest_s for seen, mark in marks.copy() if seen >= self._read)
            self.latest = Arrival(earliest_s, next(ends, time.monotonic()))


class ReadBudget:
    """Backpressure: past its share of the loop, output waits in the bot's pipe, on its clock.

    A token bucket of CPU time, since a byte of JSON costs a hundred times more than one of text.
    """

    def __init__(self, transport: asyncio.ReadTransport) -> None:
        self._transport = transport
        self._credit_s = _MOST_CREDIT_S
        self._updated_s = time.monotonic()

    def allow_reply(self) -> None:
        """A message to the bot pays for reading its answer, however fast the play is."""
        self._credit_s += _CREDIT_A_MESSAGE_S

    @contextmanager
    def charging(self, read: int, pieces: int = 1) -> Iterator[None]:
        began_s = time.thread_time()
        yield
        cost_s = min(time.thread_time() - began_s, read * _MOST_COST_A_BYTE_S)
        now_s = time.monotonic()
        earned_s, self._updated_s = (now_s - self._updated_s) * _LOOP_SHARE, now_s
        self._credit_s = min(self._credit_s + earned_s, _MOST_CREDIT_S)
        self._credit_s -= cost_s + pieces * _COST_A_PIECE_S
        if self._credit_s < 0 and not self._transport.is_closing():
            self._transport.pause_reading()
            asyncio.get_running_loop().call_later(-self._credit_s / _LOOP_SHARE, self._resume)

    def _resume(self) -> None:
        if not self._transport.is_closing():
            self._transport.resume_reading()
