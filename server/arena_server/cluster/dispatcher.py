"""Hands jobs and trials to Temporal, and waits until a worker has done them."""

import asyncio
import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from temporalio.client import Client, WorkflowFailureError
from temporalio.common import Priority as QueuePriority
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError

from arena_core.referee.seat import HostError
from arena_server.cluster.temporal import TemporalAddress
from arena_server.cluster.workflows import WorkerTask, WorkerTaskWorkflow
from arena_server.execution.table_pool import Priority, TablePool

# Each costs the server one long poll. More than all the workers' tables is enough.
_TASKS_AT_ONCE = 512
_RETRY_S = 1.0
_CALL_TIMEOUT = timedelta(seconds=10)

logger = logging.getLogger(__name__)


class TaskDispatcher:
    """A workflow's id comes from its job or version, so a restarted server finds it again."""

    def __init__(
        self, temporal: TemporalAddress, task_queue: str, on_trouble: Callable[[], None]
    ) -> None:
        self.trouble: str | None = None
        self._temporal = temporal
        self._task_queue = task_queue
        self._on_trouble = on_trouble
        self._client: Client | None = None
        self._connecting = asyncio.Lock()
        self._slots = TablePool(_TASKS_AT_ONCE)

    async def play(self, job_id: int, priority: Priority, cpus: int) -> None:
        try:
            await self._send(f"job-{job_id}", WorkerTask(job_id=job_id, cpus=cpus), priority)
        except WorkflowFailureError as error:
            logger.warning("No worker could play job %d: %s", job_id, _cause(error))
            await asyncio.sleep(_RETRY_S)

    async def run_trial(self, version_id: int, sha256: str, trial: dict[str, Any]) -> None:
        try:
            task = WorkerTask(version_id=version_id, sha256=sha256, trial=trial)
            await self._send(f"trial-{version_id}", task, Priority.TRIAL)
        except WorkflowFailureError as error:
            raise HostError(_cause(error)) from error

    async def _send(self, name: str, task: WorkerTask, priority: Priority) -> None:
        async with self._slots.take(priority):
            while True:
                try:
                    handle = await (await self._connected()).start_workflow(
                        WorkerTaskWorkflow.run,
                        task,
                        id=f"{self._task_queue}-{name}",
                        task_queue=self._task_queue,
                        id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                        priority=QueuePriority(priority_key=priority + 1),
                        rpc_timeout=_CALL_TIMEOUT,
                    )
                    self._report(None)
                    await handle.result()
                    return
                except (RPCError, RuntimeError) as error:
                    self._report(self._temporal.trouble(error))
                    await asyncio.sleep(_RETRY_S)

    async def _connected(self) -> Client:
        async with self._connecting:
            self._client = self._client or await self._temporal.connect()
            return self._client

    def _report(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            logger.warning("%s.", trouble or "Temporal can be used again")
            self.trouble = trouble
            self._on_trouble()


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return str(error)
