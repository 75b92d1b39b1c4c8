"""The workers that have checked in recently."""

import time
from collections.abc import Callable, Sequence

from arena.values import Runtime, Worker

CHECK_IN_S = 2
_GONE_AFTER_S = 5 * CHECK_IN_S


class WorkerRegistry:
    """With workers, it tells uploads of troubles and runtimes in place of the server's sandbox."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._seen: dict[str, tuple[float, Worker]] = {}
        self._on_change = on_change

    def check_in(self, worker: Worker, *, leaving: bool) -> None:
        before = self.unavailable()
        self._seen[worker.name] = time.monotonic(), worker
        if leaving:
            del self._seen[worker.name]
        if self.unavailable() != before:
            self._on_change()

    def workers(self) -> list[Worker]:
        cutoff = time.monotonic() - _GONE_AFTER_S
        self._seen = {name: seen for name, seen in self._seen.items() if seen[0] > cutoff}
        return [worker for _, (_, worker) in sorted(self._seen.items())]

    def tables(self) -> int:
        return sum(worker.tables for worker in self.workers() if not worker.trouble)

    def unavailable(self) -> str | None:
        """Why no worker can take a job, if none can."""
        workers = self.workers()
        if not workers:
            return "no worker is running. The organiser starts one with: arena worker"
        return workers[0].trouble if all(worker.trouble for worker in workers) else None

    def is_oversubscribed(self, name: str) -> bool:
        """Whether the workers on this one's machine have more tables than it has CPUs for."""
        if name not in self._seen:
            return False
        _, own = self._seen[name]
        return sum(2 * w.tables for w in self.workers() if w.machine == own.machine) > own.cpus

    async def trouble(self) -> str | None:
        return self.unavailable()

    async def cpu_clock_refusal(self) -> str | None:
        """Any worker may be given the job, so all must be able to measure it."""
        unable = (worker for worker in self.workers() if worker.cpu_clock_refusal)
        return next((f"on worker {each.name}, {each.cpu_clock_refusal}" for each in unable), None)

    async def runtimes(self) -> Sequence[Runtime]:
        """Those that every worker has, since any of them may be given the job."""
        working = [worker.runtimes for worker in self.workers() if not worker.trouble]
        shared = (
            set.intersection(*({r.name for r in each} for each in working)) if working else set()
        )
        return [runtime for each in working[:1] for runtime in each if runtime.name in shared]
