"""Keeps one team, or one address without a token, from taking more than its share."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arena.errors import LimitError
from arena_core.base.limits import Limits

_BURST_S = 10
# A call that takes longer than this counts as several.
_CALL_S = 0.01
_CLIENTS_REMEMBERED = 10_000


class TokenBuckets:
    """A token bucket for each client: `most` to start with, and `per_s` more each second."""

    def __init__(self, most: float, per_s: float, now: Callable[[], float]) -> None:
        self._most = most
        self._per_s = per_s
        self._now = now
        self._left: dict[str, tuple[float, float]] = {}

    def take(self, client: str) -> bool:
        if allowed := self._level(client) >= 1:
            self.charge(client, 1)
        return allowed

    def charge(self, client: str, amount: float) -> None:
        # A debt is capped, so that one stall of the server locks nobody out for long.
        level = max(self._level(client) - amount, -self._most)
        self._left.pop(client, None)
        self._left[client] = level, self._now()
        if len(self._left) > _CLIENTS_REMEMBERED:
            del self._left[next(iter(self._left))]

    def _level(self, client: str) -> float:
        if client not in self._left:
            return self._most
        level, then = self._left[client]
        return min(self._most, level + (self._now() - then) * self._per_s)


class Throttle:
    def __init__(self, limits: Limits, now: Callable[[], float] = time.monotonic) -> None:
        self._limits = limits
        self._now = now
        self._calls = TokenBuckets(limits.calls_per_s * _BURST_S, limits.calls_per_s, now)
        self._logins = TokenBuckets(limits.failed_logins, limits.failed_logins / 60, now)
        self._open: Counter[tuple[str, bool]] = Counter()

    def failed_login(self, address: str) -> None:
        """Only wrong tokens are refused, so nobody can lock out others at the same address."""
        if not self._logins.take(address):
            raise LimitError(
                f"over {self._limits.failed_logins} wrong tokens a minute have come from this "
                "address, the limit failed_logins."
            )

    def count(self, client: str) -> None:
        if not self._calls.take(client):
            raise LimitError(
                f"that is over {self._limits.calls_per_s} calls a second, the limit calls_per_s."
            )

    @contextmanager
    def call(self, client: str, *, stream: bool) -> Iterator[None]:
        limits, kind = self._limits, (client, stream)
        name, most = (
            ("streams", limits.streams) if stream else ("calls_at_once", limits.calls_at_once)
        )
        if self._open[kind] >= most:
            raise LimitError(f"{most} are open already, the limit {name}. Let some end first.")
        self.count(client)
        self._open[kind] += 1
        began = self._now()
        try:
            yield
        finally:
            self._open[kind] -= 1
            if not self._open[kind]:
                del self._open[kind]
            if not stream:
                self._calls.charge(client, max(0.0, (self._now() - began) / _CALL_S - 1))
