"""Builds and starts the user's own bots, on the user's own machine."""

import os
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Final

import platformdirs

from arena.errors import InvalidError
from arena_core.base.limits import Limits
from arena_core.processes.interface import OutputSink, Program
from arena_core.processes.sandbox import ProcessSandbox
from arena_core.processes.supervised import SupervisedProcess

_KEEP_BUILDS_S: Final = 14 * 86_400


def own_environment() -> dict[str, str]:
    """The user's environment, less the arena's settings: one of them is the team's token."""
    return {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}


def cache_folder() -> Path:
    cache = os.environ.get("ARENA_CACHE") or platformdirs.user_cache_dir("scopone-arena", False)
    return Path(cache).absolute()


class LocalLauncher(ProcessSandbox):
    """Runs the user's own bots: with the user's environment, and in any folder."""

    def __init__(self, limits: Limits, variables: Iterable[tuple[str, str]] = ()) -> None:
        super().__init__(cache_folder(), limits, environment=own_environment() | dict(variables))

    async def start_in(
        self,
        folder: Path,
        command: str,
        sink: OutputSink,
        variables: Iterable[tuple[str, str]] = (),
    ) -> SupervisedProcess:
        try:
            return await self._run(command, folder, sink, variables)
        except OSError as error:
            raise InvalidError(self._problem(error)) from error

    async def folder_of(self, program: Program, on_build: Callable[[], None]) -> Path:
        """Where the program is built, after building it if need be."""
        if program.manifest.build and not await self.is_built(program):
            on_build()
        try:
            await self.build(program, 0)
        finally:
            await self.close()
        folder = self._built(program)
        folder.parent.touch()
        self._remove_unused_builds()
        return folder

    def _remove_unused_builds(self) -> None:
        for entry in self._builds.iterdir():
            with suppress(OSError):  # Another command may be doing the same.
                if entry.is_dir() and time.time() - entry.stat().st_mtime > _KEEP_BUILDS_S:
                    shutil.rmtree(entry)
                    entry.with_suffix(".lock").unlink()
