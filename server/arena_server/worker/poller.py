"""A worker's polling of Temporal, which starts and ends as the worker is able."""

import asyncio
import logging
from datetime import timedelta

from temporalio.service import RPCError
from temporalio.worker import FixedSizeSlotSupplier, UnsandboxedWorkflowRunner, WorkerTuner
from temporalio.worker import Worker as TemporalWorker

from arena_core.base.tasks import ignore_failure
from arena_server.cluster.temporal import TemporalAddress
from arena_server.cluster.workflows import HEARTBEAT_S, WorkerTaskWorkflow
from arena_server.worker.activities import WorkerActivities

_DEFAULT_SLOTS = FixedSizeSlotSupplier(100)

logger = logging.getLogger(__name__)


class TaskPoller:
    """Polls Temporal, or lets the running tasks finish and takes no more."""

    def __init__(
        self, temporal: TemporalAddress, task_queue: str, activities: WorkerActivities
    ) -> None:
        self.trouble: str | None = None
        """Why the polling can't start, if it can't."""
        self._temporal = temporal
        self._task_queue = task_queue
        self._activities = activities
        self._poller: TemporalWorker | None = None
        self._polling: asyncio.Task[None] | None = None
        self._ending: asyncio.Task[None] | None = None

    @property
    def is_over(self) -> bool:
        return self._polling is None or self._polling.done()

    async def set_polling(self, *, enabled: bool) -> None:
        if enabled and self.is_over:
            await self._start()
        elif not enabled and self._poller and not self.is_over and self._ending is None:
            logger.info("Taking no more work.")
            self._ending = asyncio.create_task(self._poller.shutdown())

    async def ended(self) -> None:
        if self._polling:
            await asyncio.wait([self._polling])

    async def abandon(self) -> None:
        self._activities.cancel_all()
        await self.set_polling(enabled=False)
        await self.ended()

    async def _start(self) -> None:
        if self._polling and (error := self._polling.exception()):
            logger.warning("Polling Temporal failed: %s", error.__cause__ or error)
        self._polling = self._ending = trouble = None
        try:
            self._poller = await self._new_poller()
        except (RPCError, RuntimeError) as failure:
            trouble = self._temporal.trouble(failure)
        else:
            self._polling = asyncio.create_task(self._poller.run())
            self._polling.add_done_callback(ignore_failure)
        if trouble != self.trouble:
            logger.warning("%s.", trouble or "Temporal can be used again")
            self.trouble = trouble

    async def _new_poller(self) -> TemporalWorker:
        client = await self._temporal.connect()
        # An earlier poller may have ended without giving back what it had reserved.
        slots = self._activities.reset_slots()
        return TemporalWorker(
            client,
            task_queue=self._task_queue,
            workflows=[WorkerTaskWorkflow],
            activities=[self._activities.run_task],
            workflow_runner=UnsandboxedWorkflowRunner(),
            max_cached_workflows=0,  # or a lost worker would hold up the workflows that it had seen
            tuner=WorkerTuner.create_composite(
                activity_supplier=slots,
                workflow_supplier=_DEFAULT_SLOTS,
                local_activity_supplier=_DEFAULT_SLOTS,
                nexus_supplier=_DEFAULT_SLOTS,
            ),
            disable_eager_activity_execution=True,  # which would jump the queue
            max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_S),
            graceful_shutdown_timeout=timedelta(days=365),
        )
