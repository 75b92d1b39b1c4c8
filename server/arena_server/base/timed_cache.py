"""One value that many callers want, loaded at a bounded rate."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class TimedCache(Generic[T]):
    def __init__(self, load: Callable[[], Awaitable[T]], lifetime_s: float) -> None:
        self._load = load
        self._lifetime_s = lifetime_s
        self._loading = asyncio.Lock()
        self._kept: tuple[float, T] | None = None

    async def get(self) -> T:
        async with self._loading:
            if self._kept is None or time.monotonic() - self._kept[0] > self._lifetime_s:
                value = await self._load()
                self._kept = time.monotonic(), value
            return self._kept[1]
