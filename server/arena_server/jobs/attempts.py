"""Where every attempt at a job begins and ends, whichever process plays it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from arena_core.base.limits import Limits
from arena_server.base.metrics import JobCounts
from arena_server.execution.claim import JobClaim, JobResult
from arena_server.jobs import queries
from arena_server.store import outputs, quotas
from arena_server.store.database import Store, StoreError

logger = logging.getLogger(__name__)


class JobAttempts:
    """Each call waits for as long as the database is failing."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self.counts = JobCounts()
        self._store = store
        self._limits = limits
        self._start_failures: dict[int, dict[str, str]] = {}

    @contextmanager
    def sharing(self, job_id: int, start_failures: dict[str, str]) -> Iterator[None]:
        """A claim on the job carries its pairing's `start_failures`, and a result adds to them."""
        self._start_failures[job_id] = start_failures
        try:
            yield
        finally:
            del self._start_failures[job_id]

    async def claim(self, job_id: int) -> JobClaim | None:
        await self._store.wait_until_writable()  # or finished jobs would pile up in memory
        claim = await self._store.write_retrying(queries.claim, job_id)
        return claim and replace(claim, start_failures=dict(self._start_failures.get(job_id, {})))

    async def store(self, claim: JobClaim, result: JobResult) -> bool:
        # Before the write, during which the pairing's next job may be claimed.
        self._start_failures.get(claim.job_id, {}).update(result.start_failures)
        stored = await self._store.write_retrying(
            queries.store, claim.job_id, claim.attempt, result
        )
        for record in result.records if stored and not claim.embargoed else ():
            self.counts.matches += 1
            for deal in record.outcome.deals:
                self.counts.moves += len(deal.plays)
                self.counts.faults.update(deal.faults.values())
        if stored and result.outputs:
            await self._drop_surplus_output(claim.job_id)
        return stored

    async def fail(self, job_id: int, attempt: int, cause: str) -> None:
        """Does nothing unless the attempt is open."""
        if failed := await self._store.write_retrying(queries.fail, job_id, attempt, cause):
            facts = {"job": job_id, "attempt": failed}
            logger.warning("Job %d failed: %s.", job_id, cause.rstrip("."), extra=facts)
            self.counts.failures += 1

    async def _drop_surplus_output(self, job_id: int) -> None:
        with suppress(StoreError):  # the next job makes up for it
            if surplus := await self._store.read(quotas.surplus_output, job_id, self._limits):
                await self._store.write(outputs.drop, surplus)
