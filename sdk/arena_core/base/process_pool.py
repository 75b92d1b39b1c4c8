"""Child processes for CPU-bound work."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

_NICENESS = 10


def cores() -> int:
    """The CPUs that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def process_pool(processes: int) -> ProcessPoolExecutor:
    """Processes that ignore Ctrl-C, and exit when their parent does, even if it is killed."""
    # Forking beside gRPC's threads is unsafe.
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _init_child)


def _init_child() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_NICENESS)  # the referee and the bots, whose clocks are real, come first
    # Idle BLAS threads spin, on the cores that bots are thinking with.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.Thread(target=end_with_parent, daemon=True).start()
