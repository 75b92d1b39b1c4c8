"""SIGINT and SIGTERM as an asyncio event."""

import asyncio
import signal
from collections.abc import Callable


def stop_signal(on_second: Callable[[], object] = lambda: None) -> asyncio.Event:
    """An event that SIGINT or SIGTERM sets."""
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()

    def on_signal() -> None:
        if stopping.is_set():
            on_second()
        stopping.set()

    def handle(*_: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(on_signal)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stopping
