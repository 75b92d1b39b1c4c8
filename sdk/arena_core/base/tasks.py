"""Two asyncio helpers: a callback that drops a task's exception, and a lock for each key."""

import asyncio
from collections.abc import Hashable
from typing import Any
from weakref import WeakValueDictionary


def ignore_failure(task: asyncio.Future[Any]) -> None:
    """A done callback that prevents asyncio's "exception was never retrieved" warning."""
    if not task.cancelled():
        task.exception()


class KeyedLocks:
    """A lock for each key, kept only while somebody holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def of(self, key: Hashable) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())
