"""A limited number of tables, given out by priority."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from enum import IntEnum
from typing import Any, NamedTuple

from arena_server.execution.trial_throttle import TrialThrottle


class Priority(IntEnum):
    """Lowest first."""

    TRIAL = 0
    TOURNAMENT = 1
    PRACTICE = 2


class _Request(NamedTuple):
    given: asyncio.Future[int]
    task: asyncio.Task[Any]


class TablePool:
    """First come, first served within a priority. Practice gives up its table to the others.

    A team's trial passes the `TrialThrottle` first, so that uploading can't stop a tournament.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._free = list(reversed(range(count)))
        self._queues = {priority: deque[_Request]() for priority in Priority}
        self._throttle = TrialThrottle()
        self._practising: list[asyncio.Task[Any]] = []

    @property
    def busy(self) -> int:
        return self._count - len(self._free)

    @asynccontextmanager
    async def take(self, priority: Priority, team: int | None = None) -> AsyncIterator[int]:
        """Holds a table, by number. Practice is cancelled when its table is needed."""
        given, task = asyncio.get_running_loop().create_future(), asyncio.current_task()
        assert task is not None
        try:
            async with AsyncExitStack() as waiting:
                if priority is Priority.TOURNAMENT:
                    waiting.enter_context(self._throttle.job(id(given)))
                elif priority is Priority.TRIAL and team is not None:
                    await waiting.enter_async_context(self._throttle.trial(team))
                self._queues[priority].append(_Request(given, task))
                self._give_out()
                if not given.done() and priority is not Priority.PRACTICE and self._practising:
                    self._practising.pop().cancel()
                number = await given
            yield number
        finally:
            if task in self._practising:
                self._practising.remove(task)
            if given.done() and not given.cancelled():
                self._free.append(given.result())
                self._give_out()

    def _give_out(self) -> None:
        for priority, queue in self._queues.items():
            while self._free and queue:
                request = queue.popleft()
                if request.given.done():
                    continue
                request.given.set_result(self._free.pop())
                if priority is Priority.PRACTICE:
                    # Noted here, as the table may be needed before its holder next runs.
                    self._practising.append(request.task)
