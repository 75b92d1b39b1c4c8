"""Keeps trials, which lead a table pool's queue and Temporal's, from starving a tournament."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from arena_core.base.tasks import KeyedLocks


class TrialThrottle:
    """A team gets one trial ahead of each waiting tournament job."""

    def __init__(self) -> None:
        self._teams = KeyedLocks()
        self._waiting_jobs: set[int] = set()
        self._next_job_start = asyncio.Event()
        self._went_ahead: set[int] = set()

    @contextmanager
    def job(self, job_id: int) -> Iterator[None]:
        """Counts a tournament job as waiting, until a worker starts it or it is cancelled."""
        self._waiting_jobs.add(job_id)
        try:
            yield
        finally:
            self.job_started(job_id)

    def job_started(self, job_id: int) -> None:
        if job_id in self._waiting_jobs:
            self._waiting_jobs.remove(job_id)
            self._went_ahead.clear()
            self._next_job_start.set()
            self._next_job_start = asyncio.Event()

    @asynccontextmanager
    async def trial(self, team: int) -> AsyncIterator[None]:
        """Waits until the team may put a trial in the queue."""
        async with self._teams.of(team):
            if team in self._went_ahead:
                await self._next_job_start.wait()
            yield
            if self._waiting_jobs:
                self._went_ahead.add(team)
