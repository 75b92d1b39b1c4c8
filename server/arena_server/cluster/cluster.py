"""The server's side of its workers. Without `--temporal` it has none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from arena_server.cluster.relay import Relay
from arena_server.cluster.temporal import Temporal
from arena_server.cluster.trial_throttle import Precedence
from arena_server.cluster.worker_registry import Roster
from arena_server.execution.live_matches import Stage
from arena_server.execution.table_pool import Priority

if TYPE_CHECKING:
    from arena_server.cluster.dispatcher import Dispatcher


class Cluster:
    def __init__(self, temporal: Temporal | None, identity: str, stage: Stage) -> None:
        self.task_queue = f"scopone-arena-{identity}"
        self.on_trouble: Callable[[], None] = lambda: None
        self.roster = Roster(lambda: self.on_trouble())
        self.relay = Relay(stage)
        self.precedence = Precedence()
        self._errands = 0
        self._dispatcher: Dispatcher | None = None
        if temporal is not None:
            from arena_server.cluster import dispatcher

            self._dispatcher = dispatcher.Dispatcher(
                temporal, self.task_queue, lambda: self.on_trouble()
            )

    @property
    def in_use(self) -> bool:
        return self._dispatcher is not None

    @property
    def trouble(self) -> str | None:
        """Why errands are waiting, if they are."""
        if self._dispatcher is None or not self._errands:
            return None
        return self._dispatcher.trouble or self.roster.lack()

    async def play(self, job_id: int, priority: Priority) -> None:
        """Returns when a worker has finished with the job, whether or not it is stored."""
        waiting = self.precedence.job(job_id) if priority is Priority.TOURNAMENT else nullcontext()
        with waiting, self._errand() as dispatcher:
            await dispatcher.play(job_id, priority)

    async def try_out(self, version_id: int, sha256: str, team: int) -> None:
        """Returns when a worker has reported its verdict. Raises HostError."""
        async with self.precedence.trial(team):
            with self._errand() as dispatcher:
                await dispatcher.try_out(version_id, sha256)

    @contextmanager
    def _errand(self) -> Iterator["Dispatcher"]:
        assert self._dispatcher is not None
        self._errands += 1
        if self._errands == 1 and self.trouble:
            self.on_trouble()
        try:
            yield self._dispatcher
        finally:
            self._errands -= 1
