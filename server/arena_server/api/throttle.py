"""Keeps one team, or one address without a token, from taking more than its share."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arena.errors import LimitError
from arena_core.base.limits import Limits
from arena_server.base.token_buckets import FailedLogins, TokenBuckets

_BURST_S = 10
# A call that takes longer than this counts as several.
_CALL_S = 0.01


class Throttle:
    def __init__(self, limits: Limits, now: Callable[[], float] = time.monotonic) -> None:
        self._limits = limits
        self._now = now
        self._calls = TokenBuckets(limits.calls_per_s * _BURST_S, limits.calls_per_s, now)
        self._logins = FailedLogins(limits, now)
        self._open: Counter[tuple[str, bool]] = Counter()

    def failed_login(self, address: str) -> None:
        self._logins.count(address)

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
