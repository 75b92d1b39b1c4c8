"""Reads a bot's use of the CPU from the kernel, from outside the bot. Linux only."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

PROC = Path("/proc")


class CpuMeter(Protocol):
    """Running totals, of which only differences mean anything. They stand still after an exit."""

    def used_s(self) -> float:
        """The CPU time of all its processes and threads, those that have ended included."""

    def waited_s(self) -> float:
        """Time in which it was runnable, but waiting for a CPU."""


class ProcessTree:
    """A `CpuMeter` for a process and its descendants. The root must adopt the orphans."""

    def __init__(self, root_pid: int, proc: Path = PROC) -> None:
        self._root_pid = root_pid
        self._proc = proc
        self._used_s = self._waited_s = 0.0
        self._delays_ns: dict[str, int] = {}

    def is_readable(self) -> bool:
        """Kernels can be built without either file, and `hidepid` hides other users' processes."""
        thread = f"{self._proc}/{self._root_pid}/task/{self._root_pid}"
        return all(os.access(f"{thread}/{name}", os.R_OK) for name in ("children", "schedstat"))

    def used_s(self) -> float:
        """Needs the processes to be in this process's PID namespace."""
        total_s = 0.0
        for pid, _ in self._processes():
            with suppress(OSError):
                # See proc_pid_stat(5): cutime and cstime, for the children that it has waited for.
                reaped = _read(f"{self._proc}/{pid}/stat").rpartition(b")")[2].split()[13:15]
                total_s += sum(map(int, reaped)) / os.sysconf("SC_CLK_TCK")
                total_s += time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid(3) makes it
        self._used_s = max(self._used_s, total_s)
        return self._used_s

    def waited_s(self) -> float:
        """Adds the longest wait of any one thread since the last call.

        With their sum, a bot could earn time by having many threads queue behind each other.
        """
        before, self._delays_ns = self._delays_ns, {}
        for _, threads in self._processes():
            for thread in threads:
                with suppress(OSError):
                    self._delays_ns[thread] = int(_read(f"{thread}/schedstat").split()[1])
        waits_ns = (ns - before.get(thread, 0) for thread, ns in self._delays_ns.items())
        self._waited_s += max([0, *waits_ns]) / 1e9
        return self._waited_s

    def _processes(self) -> Iterator[tuple[int, list[str]]]:
        """Each one's id, and its threads' folders. Any of them may end at any moment."""
        pids = [self._root_pid]
        while pids:
            pid, threads = pids.pop(), []
            with suppress(OSError):
                threads = [entry.path for entry in os.scandir(f"{self._proc}/{pid}/task")]
            for thread in threads:
                with suppress(OSError):
                    pids += map(int, _read(f"{thread}/children").split())
            yield pid, threads


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path costs more than the read
        return file.readall()
