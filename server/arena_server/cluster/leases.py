"""Tells an attempt that a worker is still playing from one whose worker is lost.

Temporal's heartbeats can't, as they also stop when Temporal itself is away.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from arena_core.base.tasks import KeyedLocks

WORKER_LOST = "its worker was lost"
_LEASE_S = 10


class _Lease:
    """Counts down by ticks of the event loop, so a server that was frozen blames no worker."""

    def __init__(self, attempt: int) -> None:
        self.attempt = attempt
        self.left_s = _LEASE_S
        self.calls = 0
        self.ended = asyncio.Event()
        asyncio.get_running_loop().call_later(1, self._tick)

    def _tick(self) -> None:
        self.left_s = _LEASE_S if self.calls else self.left_s - 1
        if self.left_s <= 0:
            self.ended.set()
        elif not self.ended.is_set():
            asyncio.get_running_loop().call_later(1, self._tick)


class JobLeases:
    """A worker renews the lease on its attempt with every call about it.

    An attempt that was claimed from an earlier server gets a whole lease when it is first seen.
    """

    def __init__(self) -> None:
        self.claiming = KeyedLocks()
        """By job, so that of two workers that ask at once only one gets a lease."""
        self._leases: dict[int, _Lease] = {}

    @contextmanager
    def renewing(self, job_id: int, attempt: int) -> Iterator[None]:
        """For the length of a worker's call, which may have to wait for the database."""
        lease = self._leases.get(job_id)
        if lease is None or lease.attempt != attempt:
            yield
            return
        lease.calls += 1
        try:
            yield
        finally:
            lease.calls -= 1
            lease.left_s = _LEASE_S

    def grant(self, job_id: int, attempt: int) -> None:
        self.release(job_id)
        self._leases[job_id] = _Lease(attempt)

    def release(self, job_id: int, attempt: int | None = None) -> None:
        """If `attempt` is given, only that attempt's."""
        if job_id in self._leases and attempt in (None, self._leases[job_id].attempt):
            self._leases.pop(job_id).ended.set()

    def ended(self, job_id: int, attempt: int) -> asyncio.Event:
        """For an open attempt: set once its lease has run out or been released."""
        if job_id not in self._leases or self._leases[job_id].attempt < attempt:
            self.grant(job_id, attempt)
        return self._leases[job_id].ended
