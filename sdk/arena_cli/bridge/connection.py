"""Builds a bundle on this machine, and joins its processes to the server's stream."""

import asyncio
import signal
import tempfile
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from pathlib import Path

from arena.bundles.packing import pack
from arena.endpoint import Endpoint
from arena.errors import InvalidError
from arena.link import Link
from arena.messages import to_message
from arena.v1 import play_pb2
from arena_cli.bridge.pool import PoolSize, SeatProcessPool
from arena_cli.local.bot_argument import single_file_hint
from arena_cli.local.launcher import own_environment
from arena_core.base.limits import Limits
from arena_core.processes.interface import BuildError, Program
from arena_core.processes.sandbox import ProcessSandbox
from arena_core.referee.seat import HostError


def connect_bundle(
    source: Path,
    endpoint: Endpoint,
    *,
    name: str,
    capacity: int,
    sizing: PoolSize,
    status: Callable[[str], None],
    show: Callable[[str], None],
) -> None:
    """Plays as the remote bot `name` until Ctrl-C. Raises as `arena.connect` does.

    `status` takes the bridge's own remarks, and `show` each line of the bot's output.
    """
    ready = to_message(play_pb2.Ready, name=name, capacity=capacity)
    link = Link(endpoint, ready, threading.Event(), status)
    with (
        tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as temporary,
        suppress(KeyboardInterrupt, asyncio.CancelledError),
    ):
        bundle = Path(temporary, "bundle.tar.gz")
        packed = pack(source, bundle)
        for line in packed.left_out:
            status(f"left out: {line}")
        program = Program(packed.sha256, bundle, packed.manifest)
        try:
            asyncio.run(_bridge(program, link, sizing, status, show))
        except (BuildError, HostError) as error:
            raise InvalidError(f"{error}{single_file_hint(source)}".expandtabs()) from None


async def _bridge(
    program: Program,
    link: Link,
    sizing: PoolSize,
    status: Callable[[str], None],
    show: Callable[[str], None],
) -> None:
    loop = asyncio.get_running_loop()
    _cancel_on_sigterm()
    limits = Limits()
    sandbox = ProcessSandbox(program.bundle.parent, limits, environment=own_environment())
    pool = SeatProcessPool(partial(sandbox.start, program, 0, 0), limits, sizing, status, show)

    def relay() -> None:
        with closing(link.frames()) as frames:
            for frame in frames:
                loop.call_soon_threadsafe(pool.deliver, frame)

    async with AsyncExitStack() as stack:
        stack.push_async_callback(sandbox.close)
        stack.push_async_callback(pool.close)
        stack.callback(link.close)
        if program.manifest.build:
            status(f"building: {program.manifest.build}")
        await sandbox.build(program, 0)
        status(f"starting: {program.manifest.run}")
        await pool.warm_up()
        await asyncio.to_thread(relay)


def _cancel_on_sigterm() -> None:
    """Lets the build be removed. Windows and other threads than the main one have no signals."""
    task = asyncio.current_task()
    assert task is not None
    with suppress(NotImplementedError, RuntimeError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
