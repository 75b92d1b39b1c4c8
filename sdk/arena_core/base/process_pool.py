"""Child processes for CPU-bound work."""

import asyncio
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Args = TypeVarTuple("Args")

_NICENESS = 10
# Most of a helper's objects come from its imports, and a collection would free none of those.
_YOUNG_OBJECTS = 50_000


def cores() -> int:
    """The CPUs that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class _RecordingContext(SpawnContext):
    """Spawns, since forking beside gRPC's threads is unsafe, and lists what it has spawned."""

    def __init__(self) -> None:
        self.processes: list[SpawnProcess] = []

    def Process(self, **options: Any) -> SpawnProcess:  # type: ignore[override]
        self.processes.append(SpawnProcess(**options))
        return self.processes[-1]


class ProcessPool:
    """Its processes start when first needed, and are all replaced if one is lost."""

    def __init__(self, size: int) -> None:
        self.calls = 0
        """Those that wait for a result."""
        self.on_replaced: Callable[[str], object] = lambda cause: None
        self._size = size
        self._open()

    @property
    def processes(self) -> list[SpawnProcess]:
        return [each for each in self._context.processes if each.pid]

    async def run(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """Raises BrokenProcessPool if a process is lost. The next call gets new ones."""
        executor = self._executor
        self.calls += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(executor, function, *args)
        except BrokenProcessPool:
            if executor is self._executor:
                self.replace("a process died")
            raise
        finally:
            self.calls -= 1

    def replace(self, cause: str) -> None:
        """Kills the processes, which fails the calls that wait for them."""
        for process in self.processes:
            process.kill()
        self._executor.shutdown(wait=False)
        self._open()
        self.on_replaced(cause)

    def close(self, *, wait: bool = False) -> None:
        self._executor.shutdown(wait=wait, cancel_futures=True)
        for process in self.processes:
            process.kill()
            process.join()

    def _open(self) -> None:
        self._context = _RecordingContext()
        self._executor = ProcessPoolExecutor(self._size, self._context, become_helper)


def become_helper(niceness: int = _NICENESS) -> None:
    """Makes this child ignore Ctrl-C, and exit when its parent does, even if that is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)  # the referee and the bots, whose clocks are real, come first
    gc.set_threshold(_YOUNG_OBJECTS)
    # Idle BLAS threads spin, on the cores that bots are thinking with.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.Thread(target=end_with_parent, daemon=True).start()
