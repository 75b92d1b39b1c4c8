"""A thread that keeps time while the event loop can't, and measures stops of the whole process."""

import os
import sys
import threading
import time
import weakref
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

# Windows wakes a sleeper only about every 16 ms.
TICK_S = 0.016 if sys.platform == "win32" else 0.005
# Longer than a CPU quota's default period, so that load which uses a quota up is no stop.
SHORTEST_STOP_S = 0.1
_USUAL_WAKEUPS = 3
_SCHEDSTAT = Path("/proc/thread-self/schedstat")


class Sampled(Protocol):
    def sample(self) -> None:
        """Called on the watchdog's thread, every tick."""


class _Beat(NamedTuple):
    at_s: float
    stopped_s: float = 0.0
    """All the stops so far."""
    last_stop: tuple[float, float] = (0.0, 0.0)


class Usage(NamedTuple):
    """What the scheduler has done with the watchdog's thread."""

    busy_s: float
    """Running, or waiting for a CPU."""
    wakeups: int


def stop_within(gap_s: float, used: Usage) -> float:
    """How much of the gap between two ticks was a stop, such as SIGSTOP or a paused VM.

    Load leaves traces that a stop doesn't: a busy machine makes the thread wait for a CPU, and a
    thread that waits for the GIL wakes once in every switch interval.
    """
    gil_wait_s = max(0, used.wakeups - _USUAL_WAKEUPS) * sys.getswitchinterval()
    stop_s = gap_s - TICK_S - used.busy_s - gil_wait_s
    return stop_s if stop_s >= max(SHORTEST_STOP_S, 2 * gil_wait_s) else 0.0


class Watchdog:
    """Its times are those of `time.monotonic`, except for what `running_s` returns."""

    def __init__(self) -> None:
        self._beat = _Beat(time.monotonic())
        self._seen_running_s = 0.0
        self._sampled: tuple[weakref.ref[Sampled], ...] = ()
        self._start()

    def restart_if_dead(self) -> bool:
        """Returns whether it was. No stop is excused for the time in which it was dead."""
        if dead := not self._thread.is_alive():
            self._start()
        return dead

    @property
    def stopped_s(self) -> float:
        return self._beat.stopped_s

    def running_s(self) -> float:
        """Monotonic time, less every stop."""
        while True:
            beat, now_s = self._beat, time.monotonic()
            if now_s - beat.at_s < SHORTEST_STOP_S or not self._thread.is_alive():
                self._seen_running_s = now_s
                return now_s - beat.stopped_s
            time.sleep(TICK_S / 5)  # A stop may have just ended, and must be measured first.

    def stopped_by(self, when_s: float) -> float:
        """What `stopped_s` was at a moment since the last stop but one."""
        _, stopped_s, (began_s, ended_s) = self._beat
        return stopped_s - max(0.0, ended_s - max(began_s, when_s))

    def watch(self, sampled: Sampled) -> None:
        """Samples it for as long as it exists."""
        self._sampled = (*(ref for ref in self._sampled if ref()), weakref.ref(sampled))

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._run, name="watchdog", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        schedstat = os.open(_SCHEDSTAT, os.O_RDONLY) if _SCHEDSTAT.exists() else None
        try:
            self._keep_time(schedstat)
        finally:
            if schedstat is not None:
                os.close(schedstat)

    def _keep_time(self, schedstat: int | None) -> None:
        before = _usage(schedstat)
        self._beat = self._beat._replace(at_s=time.monotonic())
        while True:
            time.sleep(TICK_S)
            beat, now_s, after = self._beat, time.monotonic(), _usage(schedstat)
            used = Usage(after.busy_s - before.busy_s, after.wakeups - before.wakeups)
            if stop_s := stop_within(now_s - beat.at_s, used):
                stop_s = max(0.0, min(stop_s, now_s - self._seen_running_s))
                self._beat = _Beat(now_s, beat.stopped_s + stop_s, (now_s - stop_s, now_s))
            else:
                self._beat = _Beat(now_s, beat.stopped_s, beat.last_stop)
            before = after
            for ref in self._sampled:
                if sampled := ref():
                    sampled.sample()


def _usage(schedstat: int | None) -> Usage:
    """Only Linux accounts for waiting. Elsewhere the process's CPU time stands for load."""
    if schedstat is None or sys.platform == "win32":
        return Usage(time.process_time(), 0)
    running_ns, waiting_ns, wakeups = map(int, os.pread(schedstat, 100, 0).split())
    return Usage((running_ns + waiting_ns) / 1e9, wakeups)


def watchdog() -> Watchdog:
    """This process's own. It starts when first asked for."""
    return _watchdog_of(os.getpid())


@cache
def _watchdog_of(pid: int) -> Watchdog:
    return Watchdog()
