"""Answers that take a fit to work out, kept until the results behind them change."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, TypeVar

T = TypeVar("T")

_KEPT = 16
_LARGEST_TIME_SHARE = 0.1


@dataclass
class _CachedResult(Generic[T]):
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)
    kept: tuple[Hashable, T] | None = None
    paid_until_s: float = 0.0


class ResultCache(Generic[T]):
    def __init__(self) -> None:
        self._entry: Callable[[Hashable], _CachedResult[T]]
        self._entry = lru_cache(_KEPT)(lambda _key: _CachedResult())

    async def get(
        self,
        key: Hashable,
        edition: Hashable,
        load: Callable[[], Awaitable[T]],
        *,
        may_lag: bool = False,
    ) -> T:
        """Loads once for each `edition`, however many ask.

        One that `may_lag` is loaded for a tenth of the time at most, and meanwhile callers get
        an earlier edition.
        """
        entry = self._entry(key)
        too_soon = entry.loading.locked() or time.monotonic() < entry.paid_until_s
        if entry.kept and may_lag and too_soon:
            return entry.kept[1]
        async with entry.loading:
            if entry.kept is None or entry.kept[0] != edition:
                began_s = time.monotonic()
                entry.kept = edition, await load()
                entry.paid_until_s = began_s + (time.monotonic() - began_s) / _LARGEST_TIME_SHARE
            return entry.kept[1]
