"""The matches that are being played, for spectators to find."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arena_core.referee.public import ObservableMatch
from arena_server.execution.claim import JobClaim


class LiveMatches:
    """Spectators poll; nothing is pushed to them, so none can slow a match."""

    def __init__(self) -> None:
        self._pairings: dict[tuple[str, int, int], dict[object, ObservableMatch]] = {}

    @contextmanager
    def table(self, claim: JobClaim) -> Iterator[Callable[[ObservableMatch], None]]:
        """Lists one job while it is entered. Gives the function that sets its current match."""
        job = object()
        place: tuple[str, int, int] | None = None

        def show(match: ObservableMatch) -> None:
            nonlocal place
            if claim.embargoed:
                return
            if place is None:
                label = match.label
                place = label.tournament, label.round, label.pairing
            self._pairings.setdefault(place, {})[job] = match

        try:
            yield show
        finally:
            if place is not None:
                del self._pairings[place][job]
                if not self._pairings[place]:
                    del self._pairings[place]

    def matches(self, tournament: str, round: int, pairing: int) -> list[ObservableMatch]:
        """One for each of the pairing's jobs under way, the longest running first."""
        return list(self._pairings.get((tournament, round, pairing), {}).values())
