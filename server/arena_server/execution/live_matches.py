"""The matches that are being played, for spectators to find."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arena_core.referee.public import ObservableMatch


class LiveMatches:
    """Spectators poll; nothing is pushed to them, so none can slow a match."""

    def __init__(self) -> None:
        self._showing: dict[object, ObservableMatch] = {}

    @contextmanager
    def table(self) -> Iterator[Callable[[ObservableMatch], None]]:
        """Lists one job while it is entered. Gives the function that sets its current match."""
        key = object()
        try:
            yield lambda match: self._showing.__setitem__(key, match)
        finally:
            self._showing.pop(key, None)

    def matches(self, tournament: str | None = None) -> list[ObservableMatch]:
        """One for each job under way, the longest running first."""
        return [m for m in self._showing.values() if tournament in (None, m.label.tournament)]
