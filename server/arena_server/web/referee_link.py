"""The site's side: gathers what all spectators want into one question at a time."""

import asyncio
from contextlib import suppress
from itertools import islice

from arena.errors import UnavailableError
from arena_server.results.overview import Holdups
from arena_server.web.messages import (
    TABLES_A_QUESTION,
    RefereeReport,
    SiteQuestion,
    TableView,
    WatchedTable,
)

_HEARTBEAT_S = 0.25


class RefereeLink:
    def __init__(self) -> None:
        self.holdups = Holdups()
        self._tables: dict[WatchedTable, asyncio.Future[TableView | None]] = {}
        self._metrics: asyncio.Future[bytes | None] | None = None
        self._wanted = asyncio.Event()

    async def table(self, watched: WatchedTable) -> TableView | None:
        """None while no match of the pairing is in play."""
        self._wanted.set()
        return await asyncio.shield(self._tables.setdefault(watched, asyncio.Future()))

    async def metrics(self) -> bytes:
        self._wanted.set()
        self._metrics = self._metrics or asyncio.Future()
        if (exposition := await asyncio.shield(self._metrics)) is None:
            raise UnavailableError("the database doesn't answer. Try again in a moment.")
        return exposition

    async def run(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Until the referee has gone. Each question also tells it that this process is alive."""
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                self._wanted.clear()
                metrics, self._metrics = self._metrics, None
                tables = list(islice(self._tables, TABLES_A_QUESTION))
                writer.write(SiteQuestion(tables, metrics is not None).encoded())
                report = await RefereeReport.read(reader)
                self.holdups = report.holdups
                for table, view in report.tables.items():
                    self._tables.pop(table).set_result(view)
                if metrics:
                    metrics.set_result(report.metrics)
                if not self._tables:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._wanted.wait(), _HEARTBEAT_S)
