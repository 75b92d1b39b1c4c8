"""A shell command running on this machine, under a supervisor: see `supervisor.py`."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, cast

from arena.bundles.platforms import command_for
from arena_core.processes.cpu_meter import CpuMeter, ProcessTree
from arena_core.processes.interface import OutputSink
from arena_core.processes.pipe_reading import ArrivalStamps, ReadBudget

_SUPERVISOR: Final = [sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py"))]
_MAX_UNREAD: Final = 1 << 20
_DRAIN_S: Final = 1.0
"""How long to go on reading after the exit, if something that escaped holds the pipes open."""
_STOP_S: Final = 10.0


class SupervisedProcess(asyncio.SubprocessProtocol):
    """A `Process`. `ended` gets its exit status once it is gone and its output has been read."""

    _transport: asyncio.SubprocessTransport
    _stdin: asyncio.WriteTransport
    _budgets: dict[int, ReadBudget]
    stamps: ArrivalStamps

    def __init__(self, sink: OutputSink) -> None:
        self._sink = sink
        self._loop = asyncio.get_running_loop()
        self.ended: Final[asyncio.Future[int]] = self._loop.create_future()
        self._control_pipe: int | None = None
        self._exited_by_itself = self.exited_with_zero = False
        self.cpu_meter: CpuMeter | None = None

    async def start(self, command: str, cwd: Path, env: Mapping[str, str], scratch: Path) -> None:
        """Raises `OSError`. The folder `scratch` is removed when the process has ended."""
        has_sh = sys.platform != "win32" or bool(shutil.which("sh", path=env.get("PATH")))
        command = command_for(sys.platform, command, cwd, has_sh=has_sh)
        theirs, self._control_pipe = os.pipe()
        try:
            control_pipe, options = _inherit_options(theirs)
            arguments = [*_SUPERVISOR, str(control_pipe), str(scratch), command]
            await self._loop.subprocess_exec(lambda: self, *arguments, cwd=cwd, env=env, **options)
        except BaseException:
            self._close_control_pipe()
            raise
        finally:
            os.close(theirs)

    def write(self, data: bytes) -> None:
        if not self._stdin.is_closing() and self._stdin.get_write_buffer_size() < _MAX_UNREAD:
            self._stdin.write(data)
            self._budgets[1].allow_reply()

    def close_stdin(self) -> None:
        self._stdin.close()

    async def stop(self) -> str | None:
        self._close_control_pipe()
        await asyncio.wait([self.ended], timeout=_STOP_S)
        if not self.ended.done():
            with suppress(ProcessLookupError):
                self._transport.kill()
        status = await asyncio.shield(self.ended)
        self.exited_with_zero = self._exited_by_itself and not status
        return describe_exit(status) if status or self._exited_by_itself else None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        pipes = {
            n: cast(asyncio.ReadTransport, self._transport.get_pipe_transport(n)) for n in (1, 2)
        }
        self._budgets = {number: ReadBudget(pipe) for number, pipe in pipes.items()}
        self.stamps = ArrivalStamps(pipes[1])
        self.cpu_meter = ProcessTree(self._transport.get_pid())

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 1:
            self.stamps.count(len(data))
        with self._budgets[fd].charging(len(data)):
            (self._sink.stdout if fd == 1 else self._sink.stderr)(data)

    def process_exited(self) -> None:
        self._exited_by_itself = self._control_pipe is not None
        self._close_control_pipe()
        self._loop.call_later(_DRAIN_S, self._finish)

    def connection_lost(self, exc: Exception | None) -> None:
        self._finish()

    def _finish(self) -> None:
        if not self.ended.done():
            self.ended.set_result(self._transport.get_returncode() or 0)
            self._transport.close()
            self._sink.ended()

    def _close_control_pipe(self) -> None:
        if self._control_pipe is not None:
            os.close(self._control_pipe)
            self._control_pipe = None


def describe_exit(status: int) -> str:
    """A shell reports death by signal `n` as the status 128 + `n`."""
    with suppress(ValueError):
        return f"it was killed by {signal.Signals(-status if status < 0 else status - 128).name}"
    hint = {126: " (its command can't be run)", 127: " (its command was not found)"}
    return f"it exited with status {status}{hint.get(status, '')}"


def _inherit_options(descriptor: int) -> tuple[int, dict[str, Any]]:
    """What a child calls the descriptor, and the options that hand it over and keep Ctrl-C away."""
    if sys.platform == "win32":
        import msvcrt

        handle = msvcrt.get_osfhandle(descriptor)
        os.set_handle_inheritable(handle, True)
        return handle, {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
        }
    return descriptor, {"pass_fds": [descriptor], "start_new_session": True}
