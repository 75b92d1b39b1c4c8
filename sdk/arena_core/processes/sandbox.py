"""Runs bots as plain processes. It confines nothing, and so is for trusted bots only.

Under its folder, `builds/HASH/bot` is a built bundle and `scratch/*` is each process's home.
"""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Final

from filelock import AsyncFileLock

from arena.bundles.unpacking import unpack
from arena.errors import ArenaError
from arena.values import Runtime
from arena_core.base.limits import Limits
from arena_core.base.process_pool import cores
from arena_core.base.tasks import ignore_failure
from arena_core.processes.cpu_meter import ProcessTree
from arena_core.processes.interface import BuildError, OutputSink, Process, Program
from arena_core.processes.supervised import SupervisedProcess, describe_exit
from arena_core.processes.toolchains import bot_environment, find_runtimes
from arena_core.referee.seat import HostError

_MARKER: Final = "finished"
"""Tools record their paths, so a bundle is built in place, and marked when that has worked."""
_BUILD_OUTPUT_BYTES: Final = 16 * 1024


class ProcessSandbox:
    """A `Sandbox`. Several, in one process or many, may share a folder.

    A bot gets `environment` if one is given, and otherwise only what toolchains need.
    """

    def __init__(
        self, folder: Path, limits: Limits, *, environment: Mapping[str, str] | None = None
    ) -> None:
        self._builds = folder.absolute() / "builds"
        self._scratch = folder.absolute() / "scratch"
        self._limits = limits
        self._environment = environment
        self._building: dict[str, asyncio.Task[None]] = {}
        self._running: set[SupervisedProcess] = set()
        self._runtimes: Sequence[Runtime] = ()

    @property
    def isolates(self) -> bool:
        return False

    @property
    def cpus(self) -> int:
        return cores()

    async def trouble(self) -> str | None:
        """Removes no leftovers: each process's supervisor does that when a server dies."""
        try:
            self._new_scratch().rmdir()
        except OSError as error:
            return self._problem(error)
        return None

    async def runtimes(self) -> Sequence[Runtime]:
        if not self._runtimes:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                environment = bot_environment(self._environment, Path(scratch))
                self._runtimes = await asyncio.to_thread(find_runtimes, environment)
        return self._runtimes

    async def cpu_clock_refusal(self) -> str | None:
        if ProcessTree(os.getpid()).is_readable():
            return None
        return "--sandbox process reads CPU time from Linux's /proc, which this machine lacks"

    async def is_built(self, program: Program) -> bool:
        built = self._built(program)
        return built.is_dir() and built.with_name(_MARKER).exists()

    async def built_size(self, program: Program) -> int:
        paths = self._built(program).rglob("*")
        try:
            return await asyncio.to_thread(sum, (path.lstat().st_size for path in paths))
        except OSError as error:
            raise HostError(self._problem(error)) from error

    async def discard(self, program: Program) -> None:
        await asyncio.to_thread(shutil.rmtree, self._built(program).parent, ignore_errors=True)

    async def build(self, program: Program, table: int) -> None:
        key = program.sha256
        if key not in self._building:
            if await self.is_built(program):
                return
            self._building[key] = task = asyncio.create_task(self._build_once(program))
            task.add_done_callback(ignore_failure)
            task.add_done_callback(lambda _: self._building.pop(key))
        await asyncio.shield(self._building[key])

    def prepared(self, program: Program, table: int, side: int) -> nullcontext[None]:
        return nullcontext()

    async def start(self, program: Program, table: int, side: int, sink: OutputSink) -> Process:
        try:
            return await self._run(program.manifest.run, self._built(program), sink)
        except OSError as error:
            raise HostError(self._problem(error)) from error

    async def close(self) -> None:
        builds = list(self._building.values())
        for build in builds:
            build.cancel()
        await asyncio.gather(*builds, return_exceptions=True)
        await asyncio.gather(*[process.stop() for process in self._running])

    def _built(self, program: Program) -> Path:
        return self._builds / program.sha256 / "bot"

    async def _build_once(self, program: Program) -> None:
        built = self._built(program)
        try:
            self._builds.mkdir(parents=True, exist_ok=True)
            async with AsyncFileLock(self._builds / f"{program.sha256}.lock"):
                if await self.is_built(program):
                    return
                try:
                    await asyncio.to_thread(_unpack_clean, program.bundle, built)
                    if program.manifest.build:
                        await self._compile(program.manifest.build, built)
                except (ArenaError, BuildError) as error:
                    await asyncio.to_thread(shutil.rmtree, built.parent, ignore_errors=True)
                    raise BuildError(str(error)) from None
                built.with_name(_MARKER).touch()
        except OSError as error:
            raise HostError(self._problem(error)) from error

    async def _compile(self, command: str, folder: Path) -> None:
        output = _BuildOutput()
        process = await self._run(command, folder, output)
        try:
            process.close_stdin()
            finished, _ = await asyncio.wait([process.ended], timeout=self._limits.build_s)
        finally:
            await process.stop()
        if not finished:
            problem = f"it took more than {self._limits.build_s:g} s (the limit build_s)"
        elif status := process.ended.result():
            problem = describe_exit(status)
        else:
            return
        raise BuildError(f"the build `{command}` failed: {problem}.\n{output.text()}".strip())

    async def _run(
        self,
        command: str,
        folder: Path,
        sink: OutputSink,
        variables: Iterable[tuple[str, str]] = (),
    ) -> SupervisedProcess:
        process, scratch = SupervisedProcess(sink), self._new_scratch()
        try:
            environment = bot_environment(self._environment, scratch) | dict(variables)
            await process.start(command, folder, environment, scratch)
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise
        self._running.add(process)
        process.ended.add_done_callback(lambda _: self._running.discard(process))
        return process

    def _new_scratch(self) -> Path:
        self._scratch.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix="", dir=self._scratch))

    def _problem(self, error: OSError) -> str:
        return (
            f"bots can't be run under {self._builds.parent}: {error}. "
            "Check that the folder can be written, and that the machine has room."
        )


class _BuildOutput:
    """An `OutputSink` that keeps the start, where a compiler puts its first error."""

    def __init__(self) -> None:
        self._head = bytearray()
        self._size = 0

    def stdout(self, data: bytes) -> None:
        self._head += data[: _BUILD_OUTPUT_BYTES - len(self._head)]
        self._size += len(data)

    stderr = stdout

    def ended(self) -> None:
        pass

    def text(self) -> str:
        text = self._head.decode(errors="replace").replace("\r\n", "\n")
        dropped = self._size - len(self._head)
        return f"{text}\n… and {dropped:,} bytes more" if dropped else text


def _unpack_clean(bundle: Path, built: Path) -> None:
    shutil.rmtree(built.parent, ignore_errors=True)
    built.mkdir(parents=True)
    unpack(bundle, built)
