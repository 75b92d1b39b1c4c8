"""What the site's process and the referee's say to each other: a question, then its report.

Questions are JSON, so that the process that faces strangers can't make the referee run code.
"""

import asyncio
import json
import pickle
from dataclasses import dataclass
from typing import NamedTuple

from arena_core.referee.public import MatchLabel, PublicMatch
from arena_server.results.overview import Holdups

TABLES_A_QUESTION = 32
_LENGTH_BYTES = 4


class WatchedTable(NamedTuple):
    tournament: str
    round: int
    pairing: int
    match_id: str | None
    """The match that is being shown, to be followed to its end. None for any that is in play."""


class TableView(NamedTuple):
    label: MatchLabel
    public: PublicMatch


@dataclass(frozen=True)
class SiteQuestion:
    tables: list[WatchedTable]
    metrics: bool

    def encoded(self) -> bytes:
        return json.dumps([self.tables, self.metrics], ensure_ascii=False).encode() + b"\n"

    @staticmethod
    def decoded(line: bytes) -> "SiteQuestion":
        tables, metrics = json.loads(line)
        return SiteQuestion([WatchedTable(*each) for each in tables[:TABLES_A_QUESTION]], metrics)


@dataclass(frozen=True)
class RefereeReport:
    holdups: Holdups
    tables: dict[WatchedTable, TableView | None]
    metrics: bytes | None
    """None if they were not asked for, or the database failed."""

    def encoded(self) -> bytes:
        data = pickle.dumps(self)
        return len(data).to_bytes(_LENGTH_BYTES) + data

    @staticmethod
    async def read(stream: asyncio.StreamReader) -> "RefereeReport":
        length = int.from_bytes(await stream.readexactly(_LENGTH_BYTES))
        report: RefereeReport = pickle.loads(await stream.readexactly(length))
        return report


class GrpcAddresses(NamedTuple):
    """What the site is told as it starts."""

    bound: str
    for_site: str
