"""What asyncio lacks: ignoring a failure, waiting a while for an event, a lock for each key."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary


def ignore_failure(task: asyncio.Future[Any]) -> None:
    """A done callback that prevents asyncio's "exception was never retrieved" warning."""
    if not task.cancelled():
        task.exception()


async def is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


class KeyedLocks:
    """A lock for each key, kept only while somebody holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def of(self, key: Hashable) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())
