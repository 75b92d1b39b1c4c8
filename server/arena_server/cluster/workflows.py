"""What Temporal runs. Its history holds ids, hashes and settings, never a seed, token or card."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy

HEARTBEAT_S = 2
# Temporal stores these names with the work under way, so they never change.
ACTIVITY = "run_errand"
_WORKFLOW = "RunErrand"


@dataclass(frozen=True)
class WorkerTask:
    """A job to play, or else an upload to try."""

    job_id: int | None = None
    version_id: int | None = None
    sha256: str = ""
    trial: dict[str, Any] = field(default_factory=dict)
    """`TrialConditions`, as plain data."""
    cpus: int = 2
    """What the job's table takes."""


@workflow.defn(name=_WORKFLOW)
class WorkerTaskWorkflow:
    @workflow.run
    async def run(self, task: WorkerTask) -> None:
        await workflow.execute_activity(
            ACTIVITY,
            task,
            heartbeat_timeout=timedelta(seconds=5 * HEARTBEAT_S),
            # The referee's clocks bound a job, and the heartbeat finds a lost worker.
            start_to_close_timeout=timedelta(days=365),
            # The fourth attempt at a job only reports the third failure, which holds its pairing.
            retry_policy=RetryPolicy(maximum_attempts=4),
        )
