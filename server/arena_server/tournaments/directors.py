"""Keeps one director running for each tournament that is not over."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from arena_core.base.tasks import is_set_within
from arena_server.store import tournaments
from arena_server.store.database import StoreError
from arena_server.tournaments.director import Director, DirectorDeps

_POLL_S = 1.0


class Directors:
    def __init__(self, deps: DirectorDeps) -> None:
        self._deps = deps
        self._directors: dict[int, Director] = {}
        self._woken = asyncio.Event()

    def changed(self, tournament_id: int | None = None) -> None:
        """Tells a tournament's director and watchers that it has changed; by default, all."""
        self._deps.updates.changed(tournament_id)
        for each, director in self._directors.items():
            if tournament_id in (None, each):
                director.wake()
        self._woken.set()

    def restart_pairing(self, tournament_id: int, pairing_id: int, job_ids: Iterable[int]) -> None:
        if director := self._directors.get(tournament_id):
            director.restart_pairing(pairing_id, job_ids)
        self.changed(tournament_id)

    def bots_changed(self) -> None:
        """A bot has connected, or has another current version."""
        for director in self._directors.values():
            director.bots_changed()

    async def run(self) -> None:
        """Until cancelled. Polling finds the runs that directors have scheduled."""
        self._directors.clear()  # of an earlier run that failed
        async with asyncio.TaskGroup() as group:
            while True:
                self._woken.clear()
                with suppress(StoreError):
                    for each in await self._deps.store.read(tournaments.live_ids):
                        if each not in self._directors:
                            self._directors[each] = Director(each, self._deps)
                            group.create_task(self._direct(each))
                await is_set_within(self._woken, _POLL_S)

    async def _direct(self, tournament_id: int) -> None:
        try:
            await self._directors[tournament_id].run()
        finally:
            del self._directors[tournament_id]
        self.changed()  # another tournament may take its entrants from this one
