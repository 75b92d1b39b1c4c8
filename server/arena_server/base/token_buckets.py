"""Rate limits for each client."""

import time
from collections.abc import Callable

from arena.errors import LimitError
from arena_core.base.limits import Limits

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


class FailedLogins:
    """Only wrong tokens are refused, so nobody can lock out others at the same address."""

    def __init__(self, limits: Limits, now: Callable[[], float] = time.monotonic) -> None:
        self._most = limits.failed_logins
        self._buckets = TokenBuckets(self._most, self._most / 60, now)

    def count(self, address: str) -> None:
        if not self._buckets.take(address):
            raise LimitError(
                f"over {self._most} wrong tokens a minute have come from this address, "
                "the limit failed_logins."
            )
