"""A limited number of tables, given out by priority."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import IntEnum
from typing import Any, NamedTuple


class Priority(IntEnum):
    """Lowest first."""

    TRIAL = 0
    TOURNAMENT = 1
    PRACTICE = 2


class _Request(NamedTuple):
    given: asyncio.Future[int]
    task: asyncio.Task[Any]
    team: object


class TablePool:
    """First come, first served within a priority. Practice gives up its table to the others.

    A team gets one trial ahead of each tournament job, so that uploading can't stop a tournament.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._free = list(reversed(range(count)))
        self._queues = {priority: deque[_Request]() for priority in Priority}
        self._went_ahead: set[object] = set()
        self._practising: list[asyncio.Task[Any]] = []

    @property
    def busy(self) -> int:
        return self._count - len(self._free)

    @asynccontextmanager
    async def take(self, priority: Priority, team: object = None) -> AsyncIterator[int]:
        """Holds a table, by number. Practice is cancelled when its table is needed."""
        given, task = asyncio.get_running_loop().create_future(), asyncio.current_task()
        assert task is not None
        self._queues[priority].append(_Request(given, task, team))
        self._give_out()
        if not given.done() and priority is not Priority.PRACTICE and self._practising:
            self._practising.pop().cancel()
        try:
            yield await given
        finally:
            if task in self._practising:
                self._practising.remove(task)
            if given.done() and not given.cancelled():
                self._free.append(given.result())
                self._give_out()

    def _give_out(self) -> None:
        while self._free and (turn := self._next()):
            priority, request = turn
            self._queues[priority].remove(request)
            if request.given.done():
                continue
            request.given.set_result(self._free.pop())
            if priority is Priority.PRACTICE:
                # Noted here, as the table may be needed before its holder next runs.
                self._practising.append(request.task)
            elif priority is Priority.TOURNAMENT:
                self._went_ahead.clear()
            elif self._queues[Priority.TOURNAMENT]:
                self._went_ahead.add(request.team)

    def _next(self) -> tuple[Priority, _Request] | None:
        for request in self._queues[Priority.TRIAL]:
            if request.team not in self._went_ahead:
                return Priority.TRIAL, request
        order = (Priority.TOURNAMENT, Priority.TRIAL, Priority.PRACTICE)
        return next(((each, self._queues[each][0]) for each in order if self._queues[each]), None)
