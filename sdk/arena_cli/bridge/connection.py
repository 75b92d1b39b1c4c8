"""Joins the processes of a bot on this machine to the server's stream."""

import asyncio
import signal
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from functools import partial

from arena.endpoint import Endpoint
from arena.link import Link
from arena.messages import to_message
from arena.v1 import play_pb2
from arena_cli.bridge.pool import PoolSize, SeatProcessPool
from arena_cli.local.launcher import LocalLauncher
from arena_cli.local.prepared_bot import PreparedBot
from arena_core.base.limits import Limits


def connect_processes(
    bot: PreparedBot,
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
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(_bridge(bot, link, sizing, status, show))


async def _bridge(
    bot: PreparedBot,
    link: Link,
    sizing: PoolSize,
    status: Callable[[str], None],
    show: Callable[[str], None],
) -> None:
    loop = asyncio.get_running_loop()
    _cancel_on_sigterm()
    limits = Limits()
    sandbox = LocalLauncher(limits, bot.variables)
    pool = SeatProcessPool(
        partial(sandbox.start_in, bot.folder, bot.run), limits, sizing, status, show
    )

    def relay() -> None:
        with closing(link.frames()) as frames:
            for frame in frames:
                loop.call_soon_threadsafe(pool.deliver, frame)

    async with AsyncExitStack() as stack:
        stack.push_async_callback(sandbox.close)
        stack.push_async_callback(pool.close)
        stack.callback(link.close)
        status(f"starting: {bot.run}")
        await pool.warm_up()
        await asyncio.to_thread(relay)


def _cancel_on_sigterm() -> None:
    """Lets the processes be ended. Only the main thread has signals, and not on Windows."""
    task = asyncio.current_task()
    assert task is not None
    with suppress(NotImplementedError, RuntimeError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
