"""A limited number of tables, given out by priority."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from enum import IntEnum
from typing import Any, NamedTuple

from arena_server.execution.trial_throttle import TrialThrottle


class Priority(IntEnum):
    """Lowest first."""

    TRIAL = 0
    TOURNAMENT = 1
    PRACTICE = 2
    LADDER = 3


GivesWay = Callable[[int | None], bool]
"""Whether a job may be interrupted: for this team's trial, or with None for a tournament."""


class _Request(NamedTuple):
    given: asyncio.Future[int]
    task: asyncio.Task[Any]
    width: int
    priority: Priority
    gives_way: GivesWay


class TablePool:
    """First come, first served within a priority. Practice and ladders give way.

    A team's trial passes the `TrialThrottle` first, so that uploading can't stop a tournament.

    A request of `width` 2 takes an even-numbered table and the next. Narrower requests never
    overtake it, or it might wait for ever.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._free = set(range(count))
        self._queues = {priority: deque[_Request]() for priority in Priority}
        self._throttle = TrialThrottle()
        self._interruptible: list[_Request] = []

    @property
    def busy(self) -> int:
        return self._count - len(self._free)

    @asynccontextmanager
    async def take(
        self,
        priority: Priority,
        team: int | None = None,
        *,
        width: int = 1,
        gives_way: GivesWay | None = None,
    ) -> AsyncIterator[int]:
        """Holds a table, by number. The task is cancelled if it is interrupted."""
        given, task = asyncio.get_running_loop().create_future(), asyncio.current_task()
        assert task is not None
        request = _Request(given, task, width, priority, gives_way or (lambda _: True))
        try:
            async with AsyncExitStack() as waiting:
                if priority is Priority.TOURNAMENT:
                    waiting.enter_context(self._throttle.job(id(given)))
                elif priority is Priority.TRIAL and team is not None:
                    await waiting.enter_async_context(self._throttle.trial(team))
                self._queues[priority].append(request)
                self._give_out()
                if not given.done() and priority < Priority.PRACTICE:
                    self._interrupt(width, team)
                number = await given
            yield number
        finally:
            if request in self._interruptible:
                self._interruptible.remove(request)
            if given.done() and not given.cancelled():
                self._free.update(range(given.result(), given.result() + width))
                self._give_out()

    def _interrupt(self, width: int, team: int | None) -> None:
        """The lowest priority first, and within it the latest to start."""
        latest_first = self._interruptible[::-1]
        for holder in sorted(latest_first, key=lambda each: -each.priority):
            if width > 0 and holder.gives_way(team):
                self._interruptible.remove(holder)
                holder.task.cancel()
                width -= holder.width

    def _place(self, width: int) -> int | None:
        """A single table comes from a pair that is already broken, if there is one."""
        free = self._free
        if width == 1:
            return min(free, key=lambda number: (number ^ 1 in free, number))
        return min((n for n in free if n % 2 == 0 and n + 1 in free), default=None)

    def _give_out(self) -> None:
        for priority, queue in self._queues.items():
            while self._free and queue:
                if queue[0].given.done():
                    queue.popleft()
                    continue
                if (number := self._place(queue[0].width)) is None:
                    return
                request = queue.popleft()
                self._free.difference_update(range(number, number + request.width))
                request.given.set_result(number)
                if priority >= Priority.PRACTICE:
                    # Noted here, as the table may be needed before its holder next runs.
                    self._interruptible.append(request)
