"""Keeps the server's background tasks and helper processes running, and reports their failures.

Each is one coroutine, which raises if its work fails. That of a process raises HelperError.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TypeAlias

import psutil

from arena_core.base.process_pool import ProcessPool
from arena_core.referee.watchdog import Watchdog, watchdog
from arena_core.seats.house import HouseBots

Supervised: TypeAlias = Callable[[], Awaitable[None]]

# A freeze is counted in checks, not seconds, so that a pause of the whole machine is not one.
FREEZE_CHECKS = 10
_FIRST_DELAY_S, _LONGEST_DELAY_S = 0.25, 30.0
_UNHEALTHY_S = 5.0
_REPORTED_S = 600.0
_STABLE_S = 60.0
_WATCHDOG_CHECK_S = 1.0

logger = logging.getLogger(__name__)


class HelperError(Exception):
    """A helper process or thread died or froze."""


@dataclass(frozen=True)
class _Failure:
    report: str
    delay_s: float
    restart_s: float
    """On the monotonic clock."""


class Supervisor:
    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._failures: dict[str, _Failure] = {}

    @property
    def healthy(self) -> bool:
        """False from a failure until the restart has lasted a few seconds."""
        return not self._restarted_within(_UNHEALTHY_S)

    @property
    def troubles(self) -> list[str]:
        """The last failure of each part that has failed lately."""
        return [failure.report for failure in self._restarted_within(_REPORTED_S)]

    @asynccontextmanager
    async def running(self, parts: Mapping[str, Supervised]) -> AsyncIterator[None]:
        """Runs each part, by name, until it returns or the block ends."""
        tasks = [asyncio.create_task(self._keep_running(*part)) for part in parts.items()]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _keep_running(self, name: str, run: Supervised) -> None:
        task = asyncio.current_task()
        assert task is not None
        while True:
            try:
                return await run()
            except (Exception, asyncio.CancelledError) as error:
                # A part also gets CancelledError if something that it awaits is cancelled.
                if isinstance(error, asyncio.CancelledError) and task.cancelling():
                    raise
                delay_s = self.report(name, error)
            await asyncio.sleep(delay_s)

    def report(self, name: str, error: BaseException) -> float:
        """Logs and shows a failure. Returns the backoff, for which the part should wait."""
        delay_s, last = _FIRST_DELAY_S, self._failures.get(name)
        if last and self._now() - last.restart_s < _STABLE_S:
            delay_s = min(2 * last.delay_s, _LONGEST_DELAY_S)
        expected = isinstance(error, HelperError)
        cause = str(error) if expected else f"{type(error).__name__}, in the server's log"
        trace = None if expected else error
        logger.error("Restarting %s: %s.", name, cause, exc_info=trace, extra={"part": name})
        report = f"{name} failed at {datetime.now(UTC):%H:%M:%S} UTC ({cause}); it restarts itself."
        self._failures[name] = _Failure(report, delay_s, self._now() + delay_s)
        return delay_s

    def _restarted_within(self, seconds: float) -> list[_Failure]:
        return [f for f in self._failures.values() if self._now() - f.restart_s < seconds]


def referee_monitors(house: HouseBots, frozen_s: float) -> dict[str, Supervised]:
    """For what every process that plays matches relies on: the server, or a worker."""
    parts: dict[str, Supervised] = {"the clocks' watchdog": partial(monitor_watchdog, watchdog())}
    if house.search_pool:
        parts["the processes of the searching house bots"] = PoolMonitor(
            house.search_pool, frozen_s
        ).run
    return parts


async def monitor_watchdog(monitored: Watchdog) -> None:
    while not monitored.restart_if_dead():
        await asyncio.sleep(_WATCHDOG_CHECK_S)
    raise HelperError("its thread died")


class PoolMonitor:
    """Finds the dead and frozen processes of a pool, and has them replaced."""

    def __init__(self, pool: ProcessPool, frozen_s: float) -> None:
        self._pool = pool
        self._frozen_s = frozen_s
        self._losses: asyncio.Queue[str] = asyncio.Queue()
        pool.on_replaced = self._losses.put_nowait

    async def run(self) -> None:
        """A pool is frozen if a process is stopped, or if calls wait while none uses any CPU."""
        stalled, used_s = 0, 0.0
        while True:
            try:
                async with asyncio.timeout(self._frozen_s / FREEZE_CHECKS):
                    raise HelperError(await self._losses.get())
            except TimeoutError:
                before_s = used_s
            try:
                states, used_s = self._sample()
            except psutil.NoSuchProcess:
                states = {psutil.STATUS_ZOMBIE}
            stuck = psutil.STATUS_STOPPED in states or (self._pool.calls and used_s == before_s)
            stalled = stalled + 1 if stuck else 0
            if psutil.STATUS_ZOMBIE in states:
                self._pool.replace("a process died")
            elif stalled >= FREEZE_CHECKS:
                self._pool.replace(f"a process froze for {self._frozen_s:g} s, the limit frozen_s")

    def _sample(self) -> tuple[set[str], float]:
        processes = [psutil.Process(each.pid) for each in self._pool.processes]
        return {p.status() for p in processes}, sum(sum(p.cpu_times()[:2]) for p in processes)
