"""Tells watchers how a tournament stands, with one query however many they are."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from arena.values import Tournament
from arena_server.cluster.cluster import Cluster
from arena_server.execution.host import BotHost
from arena_server.results import overview
from arena_server.store.database import Store

_LEAST_GAP_S = 0.1


@dataclass
class _Snapshot:
    """What is known of a tournament until it next changes."""

    outdated: asyncio.Event = field(default_factory=asyncio.Event)
    reading: asyncio.Task[Tournament] | None = None


class TournamentUpdates:
    def __init__(self, store: Store, host: BotHost, cluster: Cluster) -> None:
        self._cluster = cluster
        self._host = host
        self._store = store
        self._snapshots: dict[int, _Snapshot] = {}
        store.on_trouble = host.on_trouble = cluster.on_trouble = self.changed

    def changed(self, tournament_id: int | None = None) -> None:
        """By default, every tournament."""
        for each in list(self._snapshots) if tournament_id is None else [tournament_id]:
            if snapshot := self._snapshots.pop(each, None):
                snapshot.outdated.set()

    @property
    def holdups(self) -> overview.Holdups:
        return overview.Holdups(self._cluster.trouble or self._host.trouble, self._store.trouble)

    def with_trouble(self, tournament: Tournament) -> Tournament:
        return self.holdups.added_to(tournament)

    async def watch(self, tournament_id: int) -> AsyncGenerator[Tournament]:
        """The tournament now and as it changes, until it is over. Slow watchers skip ahead."""
        sent = None
        while True:
            snapshot = self._snapshots.setdefault(tournament_id, _Snapshot())
            if snapshot.reading is None:
                query = self._store.read(overview.describe_by_id, tournament_id)
                snapshot.reading = asyncio.create_task(query)
            try:
                tournament = self.with_trouble(await asyncio.shield(snapshot.reading))
            except Exception:
                self.changed(tournament_id)
                raise
            if tournament != sent:
                yield (sent := tournament)
            if tournament.state.over:
                self.changed(tournament_id)
                return
            await asyncio.sleep(_LEAST_GAP_S)
            await snapshot.outdated.wait()
