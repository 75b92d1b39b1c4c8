"""The referee's side: tells the site what the store doesn't hold."""

import asyncio
from contextlib import suppress

from arena.errors import UnavailableError
from arena_core.referee.public import ObservableMatch
from arena_server.services import Services
from arena_server.web.messages import RefereeReport, SiteQuestion, TableView, WatchedTable

_METRICS_TIMEOUT_S = 5


class Reporter:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._shown: dict[str, ObservableMatch] = {}
        """By id, the least recently asked for first. Kept so that their ends can be shown."""

    async def report(self, line: bytes) -> bytes:
        question, metrics = SiteQuestion.decoded(line), None
        if question.metrics:
            with suppress(UnavailableError, TimeoutError):
                async with asyncio.timeout(_METRICS_TIMEOUT_S):
                    metrics = await self._services.exposition()
        tables = {}
        for table in question.tables:
            tables[table] = self._view(table)
            await asyncio.sleep(0)  # turns go first
        return RefereeReport(self._services.updates.holdups, tables, metrics).encoded()

    def _view(self, table: WatchedTable) -> TableView | None:
        match = self._shown.pop(table.match_id or "", None) or self._now_playing(table)
        if match is None:
            return None
        view = TableView(match.label, match.public())
        if not view.public.over:
            self._shown[view.label.id] = match
            if len(self._shown) > self._services.limits.web_streams:
                del self._shown[next(iter(self._shown))]
        return view

    def _now_playing(self, table: WatchedTable) -> ObservableMatch | None:
        playing = self._services.live_matches.matches(table.tournament, table.round, table.pairing)
        return next((match for match in playing if not match.public().over), None)
