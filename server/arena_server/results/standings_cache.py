"""Standings with their doubt, as the API and the site give them."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Generic, TypeVar

from sqlmodel import Session

from arena.values import TournamentState
from arena_server.results import browsing, overview
from arena_server.results.packed import RankedResults
from arena_server.results.reader import Reader, tournament_rows
from arena_server.results.result_cache import ResultCache
from arena_server.store import tournaments

T = TypeVar("T")

# In a tournament of more rows than this, pairings can end faster than it can be ranked.
_MANY_ROWS = 2000


class StandingsCache(Generic[T]):
    def __init__(self, finish: Callable[[RankedResults], T]) -> None:
        """`finish` adds the doubt, and gives the form in which the standings are kept."""
        self._finish = finish
        self._cache = ResultCache[T]()

    async def get(self, reader: Reader, name: str) -> T:
        found, rows, edition, running = await reader.read(_look_up, name)
        load = partial(reader.read_and_compute, rows, self._finish, _ranked, found)
        if edition is None:
            return await load()
        return await self._cache.get(found, edition, load, may_lag=running and rows > _MANY_ROWS)


def _look_up(session: Session, name: str) -> tuple[int, int, Hashable | None, bool]:
    row = tournaments.find(session, name)
    edition = browsing.standings_cache_key(session, row) if row.round else None
    return row.id, tournament_rows(session, row.id), edition, row.state == TournamentState.RUNNING


def _ranked(session: Session, tournament_id: int) -> RankedResults:
    return overview.ranked(session, tournaments.get(session, tournament_id))
