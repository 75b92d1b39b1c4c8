"""What every sandbox offers.

`HostError` means that the sandbox itself was lost. Nothing that a bot does may cause one, or a bot
could force a new deal.
"""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from arena.values import Runtime
from arena_core.processes.interface import BuildError, OutputSink, Process, Program


class RuntimeChangedError(BuildError):
    """The build failed, and yet this sandbox holds one that was made in another runtime image."""


class Sandbox(Protocol):
    @property
    def isolates(self) -> bool:
        """Whether partners are kept from talking to each other."""

    @property
    def cpus(self) -> int:
        """The CPUs that it can use. Table `n` has two of them, shared if there are too few."""

    async def trouble(self) -> str | None:
        """Why nothing can run just now, with the fix; None if all is well.

        The first time that all is well, and after each trouble, whatever this server has left
        behind is removed.
        """

    async def runtimes(self) -> Sequence[Runtime]:
        """Those that can be used here."""

    async def cpu_clock_refusal(self) -> str | None:
        """Why its processes have no `cpu_meter`, with the fix; None if they have."""

    async def is_built(self, program: Program) -> bool:
        """Whether it is ready to start. Raises `HostError`."""

    async def built_size(self, program: Program) -> int:
        """The bytes of disk that its build takes; 0 if it has none. Raises `HostError`."""

    async def discard(self, program: Program) -> None:
        """Frees what its build left, if that can be done. Never raises."""

    async def build(self, program: Program, table: int) -> None:
        """Makes a program ready to start, unless it is. Raises `BuildError` or `HostError`."""

    def prepared(
        self, program: Program, table: int, side: int
    ) -> AbstractAsyncContextManager[None]:
        """Sets up, in the background, for one `start` within the block. Runs none of the bot."""

    async def start(self, program: Program, table: int, side: int, sink: OutputSink) -> Process:
        """Starts a built program for one seat. Raises `HostError`.

        A program that can't be run gives a process that ends at once.
        """

    async def close(self) -> None:
        """Stops whatever is still running."""
