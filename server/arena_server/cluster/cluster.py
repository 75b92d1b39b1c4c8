"""The server's side of its workers. Without `--temporal` it has none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from arena_server.cluster.leases import JobLeases
from arena_server.cluster.relay import LiveMatchRelay
from arena_server.cluster.spare_tables import SpareTables
from arena_server.cluster.temporal import TemporalAddress
from arena_server.cluster.worker_registry import WorkerRegistry
from arena_server.execution.host import CPUS_A_TABLE
from arena_server.execution.live_matches import LiveMatches
from arena_server.execution.table_pool import Priority
from arena_server.execution.trial_throttle import TrialThrottle

if TYPE_CHECKING:
    from arena_server.cluster.dispatcher import TaskDispatcher


class Cluster:
    def __init__(
        self, temporal: TemporalAddress | None, identity: str, live_matches: LiveMatches
    ) -> None:
        self.task_queue = f"scopone-arena-{identity}"
        self.on_trouble: Callable[[], None] = lambda: None
        self.workers = WorkerRegistry(lambda: self.on_trouble())
        self.relay = LiveMatchRelay(live_matches)
        self.leases = JobLeases()
        self.trial_throttle = TrialThrottle()
        self.spare = SpareTables(lambda: self.workers.tables() * CPUS_A_TABLE)
        self._open_tasks = 0
        self._dispatcher: TaskDispatcher | None = None
        if temporal is not None:
            from arena_server.cluster import dispatcher

            self._dispatcher = dispatcher.TaskDispatcher(
                temporal, self.task_queue, lambda: self.on_trouble()
            )

    @property
    def in_use(self) -> bool:
        return self._dispatcher is not None

    @property
    def trouble(self) -> str | None:
        """Why jobs and trials are waiting, if they are."""
        if self._dispatcher is None or not self._open_tasks:
            return None
        return self._dispatcher.trouble or self.workers.unavailable()

    async def play(self, job_id: int, priority: Priority, cpus: int) -> None:
        """Returns when a worker has finished with the job, whether or not it is stored."""
        waiting = (
            self.trial_throttle.job(job_id) if priority is Priority.TOURNAMENT else nullcontext()
        )
        counted = nullcontext() if priority is Priority.LADDER else self.spare.taking(cpus)
        with waiting, counted, self._task() as dispatcher:
            if priority is Priority.TOURNAMENT:
                self.spare.recall(None)
            await dispatcher.play(job_id, priority, cpus)

    async def run_trial(
        self, version_id: int, sha256: str, team: int, trial: dict[str, Any]
    ) -> None:
        """Returns when a worker has reported its verdict. Raises HostError."""
        async with self.trial_throttle.trial(team):
            with self.spare.taking(CPUS_A_TABLE), self._task() as dispatcher:
                self.spare.recall(team)
                await dispatcher.run_trial(version_id, sha256, trial)

    @contextmanager
    def _task(self) -> Iterator["TaskDispatcher"]:
        assert self._dispatcher is not None
        self._open_tasks += 1
        if self._open_tasks == 1 and self.trouble:
            self.on_trouble()
        try:
            yield self._dispatcher
        finally:
            self._open_tasks -= 1
