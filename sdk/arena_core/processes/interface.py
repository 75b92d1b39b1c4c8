"""A bot's program, and the process that runs it, on this machine or in a container."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from arena.bundles.manifest import Manifest
from arena_core.processes.cpu_meter import CpuMeter
from arena_core.processes.pipe_reading import ArrivalStamps


@dataclass(frozen=True)
class Program:
    """A packed bundle, which has been checked."""

    sha256: str
    bundle: Path
    manifest: Manifest


class BuildError(Exception):
    """The bot can't be built. The message is for its team: the compiler's own words, if any."""


class OutputSink(Protocol):
    """Takes what a process writes, on the event loop, in pieces of any size."""

    def stdout(self, data: bytes) -> None: ...

    def stderr(self, data: bytes) -> None: ...

    def ended(self) -> None:
        """The process has exited or the link to it is lost; `Process.stop` says which."""


class Process(Protocol):
    exited_with_zero: bool
    """Whether it ended by itself with status 0. Known once `stop` has returned."""
    cpu_meter: CpuMeter | None
    """Good only where the sandbox has no `cpu_clock_refusal`."""

    @property
    def stamps(self) -> ArrivalStamps:
        """When its stdout arrived."""

    def write(self, data: bytes) -> None:
        """Writes to its stdin. Never blocks or raises; what a bot won't read is dropped."""

    async def stop(self) -> str | None:
        """Ends it and all its children, and frees what it held, even if the caller is cancelled.

        Returns what went wrong with it, if anything did, for its team: "it exited with status 3",
        "it ran out of memory (512 MB)". Safe to call twice. Raises `HostError`.
        """
