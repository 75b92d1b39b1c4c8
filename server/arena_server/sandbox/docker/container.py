"""One seat's container, from its creation to its removal."""

import asyncio
from contextlib import ExitStack, suppress
from typing import Any

from docker.errors import APIError

from arena_core.processes.cpu_meter import CpuMeter
from arena_core.processes.interface import OutputSink
from arena_core.processes.pipe_reading import ArrivalStamps
from arena_core.referee.seat import HostError
from arena_server.sandbox.docker.cgroups import meter_of
from arena_server.sandbox.docker.confinement import Confinement, SupervisorExit
from arena_server.sandbox.docker.daemon import DockerDaemon
from arena_server.sandbox.docker.streams import AttachedStreams

_TERMINATE_S = 3
# The second is SIGTERM itself, for a supervisor that was stopped before it had set its trap.
_STOPPED = (SupervisorExit.STOPPED, 128 + 15)


class Container:
    """One task owns the container, so that no caller's cancellation can leave it behind.

    The container starts at once, but runs none of the bot's code before `run`. So it can be made
    ahead of time, and its cgroup is found while the bot has no way to remove it.
    """

    _streams: AttachedStreams

    def __init__(
        self,
        daemon: DockerDaemon,
        confinement: Confinement,
        image: str,
        command: str,
    ) -> None:
        loop = asyncio.get_running_loop()
        self.exited_with_zero = False
        self.cpu_meter: CpuMeter | None = None
        self._daemon = daemon
        self._confinement = confinement
        self._sink: asyncio.Future[OutputSink] = loop.create_future()
        self._running: asyncio.Future[None] = loop.create_future()
        self._stop_requested: asyncio.Future[None] = loop.create_future()
        self.task = loop.create_task(self._run(confinement.config(image, command, held=True)))

    @property
    def stamps(self) -> ArrivalStamps:
        return self._streams.stamps

    async def run(self, sink: OutputSink) -> None:
        self._sink.set_result(sink)
        try:
            await _either(self._running, self.task)
        except asyncio.CancelledError:
            self.request_stop()
            raise
        if not self._running.done():
            self.task.result()

    def write(self, data: bytes) -> None:
        self._streams.write(data)

    def request_stop(self) -> None:
        if not self._stop_requested.done():
            self._stop_requested.set_result(None)

    async def stop(self) -> str | None:
        self.request_stop()
        return await asyncio.shield(self.task)

    async def _run(self, config: dict[str, Any]) -> str | None:
        daemon = self._daemon
        name = await daemon.call(daemon.create, config)
        try:
            attached = await daemon.call(daemon.start, name)
            with ExitStack() as unless_run:
                unless_run.enter_context(attached)
                self.cpu_meter = await daemon.call(meter_of, daemon, name)
                if not self._sink.done():
                    await _either(self._sink, self._stop_requested)
                    if not self._sink.done():
                        return None
                    if not (await daemon.call(daemon.state, name))["Running"]:
                        raise HostError("a container was stopped while it waited for its bot.")
                unless_run.pop_all()
            streams = self._streams = AttachedStreams(self._sink.result())
            await asyncio.get_running_loop().create_connection(lambda: streams, sock=attached)
            streams.write(b"\n")
            self._running.set_result(None)
            try:
                await _either(streams.ended, self._stop_requested)
                if not streams.ended.done():
                    return await self._end(name)
                state = await daemon.call(daemon.last_state, name)
                self.exited_with_zero = state["ExitCode"] == 0 and not state["OOMKilled"]
                return self._confinement.diagnosis(state)
            finally:
                streams.close()
        finally:
            await daemon.call(daemon.remove, name)

    async def _end(self, name: str) -> str | None:
        await self._daemon.call(self._terminate, name)
        await asyncio.wait([self._streams.ended], timeout=_TERMINATE_S)
        state = await self._daemon.call(self._daemon.state, name)
        clean = state["Running"] or state["ExitCode"] in _STOPPED
        return None if clean and not state["OOMKilled"] else self._confinement.diagnosis(state)

    def _terminate(self, name: str) -> None:
        # Docker refuses if the bot has just exited by itself, which its state will show.
        with suppress(APIError):
            self._daemon.api.kill(name, "SIGTERM")


async def _either(*futures: asyncio.Future[Any]) -> None:
    await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
