"""The sandbox that the organiser asked for."""

import logging
import secrets
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from arena.errors import RefusedError
from arena.files import replacing
from arena.values import Runtime
from arena_core.base.limits import Limits
from arena_core.processes.interface import OutputSink, Process, Program
from arena_core.referee.seat import HostError
from arena_server.base.config import SandboxKind
from arena_server.sandbox.interface import Sandbox

logger = logging.getLogger(__name__)


class NoSandbox:
    """Runs nothing, and says how to change that."""

    isolates = True
    cpus = 2
    _WHY = "this server runs no hosted bots. The organiser can enable them with --sandbox docker"

    async def trouble(self) -> str | None:
        return self._WHY

    async def runtimes(self) -> Sequence[Runtime]:
        return ()

    async def cpu_clock_refusal(self) -> str | None:
        return None  # House bots time themselves.

    async def is_built(self, program: Program) -> bool:
        return False

    async def built_size(self, program: Program) -> int:
        return 0

    async def discard(self, program: Program) -> None:
        pass

    async def build(self, program: Program, table: int) -> None:
        raise HostError(self._WHY)

    def prepared(self, program: Program, table: int, side: int) -> nullcontext[None]:
        return nullcontext()

    async def start(self, program: Program, table: int, side: int, sink: OutputSink) -> Process:
        raise HostError(self._WHY)

    async def close(self) -> None:
        pass


async def open_sandbox(
    kind: SandboxKind, folder: Path, limits: Limits, oci_runtime: str | None
) -> Sandbox:
    """`auto` is Docker whenever Docker answers, and never plain processes."""
    sandbox: Sandbox
    if kind is SandboxKind.NONE:
        return NoSandbox()
    if kind is SandboxKind.PROCESS:
        from arena_core.processes.sandbox import ProcessSandbox

        logger.warning(
            "--sandbox process runs uploads as plain processes of this user: they can read the "
            "arena's secrets and use the network. Accept only bots that you trust."
        )
        sandbox = ProcessSandbox(folder / "processes", limits)
    else:
        from arena_server.sandbox.docker import DockerSandbox

        sandbox = DockerSandbox(identity_of(folder), limits, oci_runtime)
    if trouble := await sandbox.trouble():
        if kind is not SandboxKind.AUTO:
            await sandbox.close()
            raise RefusedError(f"{trouble.rstrip('.')}.")
        logger.warning("Uploads are refused for now: %s", trouble)
    return sandbox


def identity_of(folder: Path) -> str:
    """Names this folder's containers and queue. A copy of the folder elsewhere gets its own."""
    path = folder / "sandbox.id"
    place, _, identity = (path.read_text("utf-8") if path.exists() else "").rpartition("\n")
    if place != str(folder.resolve()):
        identity = secrets.token_hex(8)
        with replacing(path) as file:
            file.write(f"{folder.resolve()}\n{identity}".encode())
    return identity
