"""The uploads that have arrived whole, and that the database doesn't know of yet."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from arena_server.store.models import utc_now


class Arrivals:
    """Ask it before reading the database: an upload leaves here only after it is stored there."""

    def __init__(self) -> None:
        self._times: list[datetime] = []

    @contextmanager
    def holding(self, at: datetime) -> Iterator[None]:
        self._times.append(at)
        try:
            yield
        finally:
            self._times.remove(at)

    def any_by(self, deadline: datetime | None) -> bool:
        return any(at <= (deadline or utc_now()) for at in self._times)
