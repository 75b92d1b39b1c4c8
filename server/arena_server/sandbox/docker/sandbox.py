"""The `Sandbox` interface, on Docker."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from arena.values import Runtime
from arena_core.base.limits import Limits
from arena_core.base.tasks import ignore_failure
from arena_core.processes.interface import BuildError, OutputSink, Process, Program
from arena_core.referee.seat import HostError
from arena_server.sandbox.docker.builds import (
    ImageBuild,
    built_size,
    has_any_build,
    image_name,
    is_built,
    remove_image,
)
from arena_server.sandbox.docker.cgroups import UNMEASURABLE
from arena_server.sandbox.docker.confinement import BOT_FOLDER, Confinement, missing_support
from arena_server.sandbox.docker.container import Container
from arena_server.sandbox.docker.daemon import DockerDaemon
from arena_server.sandbox.docker.runtimes import (
    RuntimeImage,
    all_runtimes,
    find_runtime,
    runtime_names,
)
from arena_server.sandbox.interface import RuntimeChangedError

_BUILD_PROCESSES = 512

logger = logging.getLogger(__name__)


class DockerSandbox:
    """Needs no Docker to be made: `trouble` says whether it is there."""

    isolates = True

    def __init__(self, server_id: str, limits: Limits, oci_runtime: str | None = None) -> None:
        self._daemon = DockerDaemon(server_id)
        self._limits = limits
        self._oci_runtime = oci_runtime
        self._cpus: int | None = None
        self._sweeping = asyncio.Lock()
        self._containers = set[Container]()
        self._prepared: dict[Container, tuple[str, int]] = {}
        """Containers that wait for `start`, with their bundle's hash and their CPU."""
        self._measures_cpu: bool | None = None
        self._builds: dict[str, tuple[ImageBuild, asyncio.Task[None]]] = {}

    @property
    def cpus(self) -> int:
        """Docker's CPUs; this machine's, until Docker has been reached."""
        return self._cpus or os.cpu_count() or 1

    async def trouble(self) -> str | None:
        daemon = self._daemon
        try:
            await self._check_host()
            async with self._sweeping:
                if daemon.needs_sweep:
                    await daemon.call(daemon.sweep)
            if not await daemon.call(lambda: runtime_names(daemon.api)):
                return "Docker has none of the arena's runtimes. Run: arena runtime build"
        except HostError as error:
            return str(error)
        return None

    async def runtimes(self) -> Sequence[Runtime]:
        found = await self._daemon.call(lambda: all_runtimes(self._daemon.api))
        return [runtime.offered(self._limits) for runtime in found]

    async def cpu_clock_refusal(self) -> str | None:
        """Tries a container, the first time."""
        if self._measures_cpu is None:
            if trouble := await self.trouble():
                return trouble
            try:
                runtime, *_ = await self._daemon.call(lambda: all_runtimes(self._daemon.api))
                container = self._container(runtime, runtime.image, "true", self.cpus - 1)
                await container.stop()
            except HostError as error:
                return str(error)
            self._measures_cpu = container.cpu_meter is not None
        return None if self._measures_cpu else UNMEASURABLE

    async def is_built(self, program: Program) -> bool:
        image = await self._daemon.call(self._image, program)
        return image is not None and await self._daemon.call(is_built, self._daemon, image)

    async def built_size(self, program: Program) -> int:
        image = await self._daemon.call(self._image, program)
        return await self._daemon.call(built_size, self._daemon, image) if image else 0

    async def discard(self, program: Program) -> None:
        try:
            if image := await self._daemon.call(self._image, program):
                await self._daemon.call(remove_image, self._daemon, image)
        except HostError as error:
            logger.warning("The image of a failed upload could not be removed: %s", error)

    async def build(self, program: Program, table: int) -> None:
        try:
            await self._built(program, table)
        except BuildError as error:
            if await self._daemon.call(has_any_build, self._daemon, program):
                raise RuntimeChangedError(str(error)) from error
            raise

    @asynccontextmanager
    async def prepared(self, program: Program, table: int, side: int) -> AsyncIterator[None]:
        container = await self._seat_container(program, table, side)
        self._prepared[container] = program.sha256, self._cpu(table, side)
        try:
            yield
        finally:
            if self._prepared.pop(container, None):
                container.request_stop()
                await asyncio.wait([container.task])

    async def start(self, program: Program, table: int, side: int, sink: OutputSink) -> Process:
        wanted = program.sha256, self._cpu(table, side)
        if container := next((c for c, key in self._prepared.items() if key == wanted), None):
            del self._prepared[container]
        else:
            container = await self._seat_container(program, table, side)
        await container.run(sink)
        return container

    async def _seat_container(self, program: Program, table: int, side: int) -> Container:
        try:
            runtime, image = await self._built(program, table)
        except BuildError as error:
            # It has been built before, so what has changed is the arena.
            raise HostError("a bot no longer builds; has its runtime changed?") from error
        return self._container(runtime, image, program.manifest.run, self._cpu(table, side))

    def _container(self, runtime: RuntimeImage, image: str, command: str, cpu: int) -> Container:
        confinement = Confinement(
            cpus=frozenset([cpu]),
            memory_mb=runtime.seat_memory_mb(self._limits),
            processes=self._limits.processes,
            scratch_mb=self._limits.scratch_mb,
            oci_runtime=self._oci_runtime,
        )
        container = Container(self._daemon, confinement, image, command)
        self._containers.add(container)
        container.task.add_done_callback(ignore_failure)
        container.task.add_done_callback(lambda _: self._containers.discard(container))
        return container

    async def close(self) -> None:
        work: list[asyncio.Task[Any]] = []
        for container in self._containers:
            container.request_stop()
            work.append(container.task)
        for build, task in self._builds.values():
            build.abandoned = True
            work.append(task)
        if work:
            await asyncio.wait(work)
        await self._daemon.call(self._daemon.disconnect)

    async def _check_host(self) -> None:
        info = await self._daemon.call(lambda: self._daemon.api.info())
        if problem := missing_support(info, self._oci_runtime):
            raise HostError(problem)
        self._cpus = info["NCPU"]

    def _cpu(self, table: int, side: int) -> int:
        return (2 * table + side) % self.cpus

    async def _built(self, program: Program, table: int) -> tuple[RuntimeImage, str]:
        """A program's runtime and image. All who want a missing image wait for one build."""
        daemon = self._daemon
        if self._cpus is None:
            await self._check_host()
        runtime = await daemon.call(self._runtime, program.manifest.runtime)
        image = image_name(program, runtime.image)
        if image not in self._builds:
            build = ImageBuild(daemon, program, runtime.image, self._limits)
            task = asyncio.create_task(self._make(build, image, runtime, table))
            task.add_done_callback(ignore_failure)
            self._builds[image] = build, task
        await asyncio.shield(self._builds[image][1])
        return runtime, image

    async def _make(self, build: ImageBuild, image: str, runtime: RuntimeImage, table: int) -> None:
        limits = self._limits
        confinement = Confinement(
            cpus=frozenset(self._cpu(table, side) for side in (0, 1)),
            memory_mb=max(limits.build_memory_mb, runtime.memory_mb or 0),
            processes=max(limits.processes, _BUILD_PROCESSES),
            scratch_mb=limits.unpacked_mb,
            writable=(BOT_FOLDER, "/tmp"),
            oci_runtime=self._oci_runtime,
        )
        try:
            if not await self._daemon.call(is_built, self._daemon, image):
                await self._daemon.call(build.run, confinement)
        finally:
            del self._builds[image]

    def _image(self, program: Program) -> str | None:
        runtime = find_runtime(self._daemon.api, program.manifest.runtime)
        return image_name(program, runtime.image) if runtime else None

    def _runtime(self, name: str) -> RuntimeImage:
        api = self._daemon.api
        if runtime := find_runtime(api, name):
            return runtime
        raise BuildError(
            f"this arena has no runtime {name!r}. It has: {', '.join(runtime_names(api)) or 'none'}"
            ". Name one of those in bot.toml, or ask the organiser to add it."
        )
