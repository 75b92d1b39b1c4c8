"""Runs the queries that callers ask for, without letting them slow the referee."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar, TypeVarTuple

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Mapped
from sqlmodel import Session, func, select

from arena.values import Caller
from arena_server.base.compute import ComputePool
from arena_server.store import privacy
from arena_server.store.database import Store, read_only
from arena_server.store.models import ActRow, EntrantRow, PairingRow

T = TypeVar("T")
U = TypeVar("U")
Args = TypeVarTuple("Args")

FEW_ROWS = 200
"""Reading more than this is work for another process."""

_CPU_SHARE = 0.1
_BURST_CPU_S = 1.0


class Reader(Protocol):
    async def read(self, query: Callable[[Session, *Args], T], /, *args: *Args) -> T:
        """For a query that reads a few rows."""

    async def read_rows(self, rows: int, query: Callable[[Session, *Args], T], *args: *Args) -> T:
        """For one that reads about so many. It, its arguments and its result must pickle."""

    async def read_and_compute(
        self,
        rows: int,
        compute: Callable[[T], U],
        query: Callable[[Session, *Args], T],
        *args: *Args,
    ) -> U:
        """The same, with a step on the query's result that never runs in the referee's process."""


class CallerReader:
    """Small queries run here, one at a time and within a share of a CPU; large ones elsewhere."""

    def __init__(self, store: Store, compute: ComputePool) -> None:
        self._store = store
        self._compute = compute
        self._reading = asyncio.Lock()
        self._reading_elsewhere = asyncio.Lock()
        self._paid_until_s = 0.0

    async def read(self, query: Callable[[Session, *Args], T], /, *args: *Args) -> T:
        def charged(session: Session) -> T:
            began_s = time.thread_time()
            try:
                return query(session, *args)
            finally:
                cost_s = (time.thread_time() - began_s) / _CPU_SHARE
                self._paid_until_s = max(self._paid_until_s, time.monotonic()) + cost_s

        async with self._reading:
            # A leaky bucket: callers wait once they are more than a burst ahead of their share.
            ahead_s = self._paid_until_s - time.monotonic() - _BURST_CPU_S / _CPU_SHARE
            await asyncio.sleep(max(0.0, ahead_s))
            return await self._store.read(charged)

    async def read_rows(self, rows: int, query: Callable[[Session, *Args], T], *args: *Args) -> T:
        if rows <= FEW_ROWS:
            return await self.read(query, *args)
        # This reader's callers queue here, so another reader's caller waits for only one of them.
        async with self._reading_elsewhere:
            return await self._compute.run_for_a_client(read_only, self._store.url, query, *args)

    async def read_and_compute(
        self,
        rows: int,
        compute: Callable[[T], U],
        query: Callable[[Session, *Args], T],
        *args: *Args,
    ) -> U:
        if rows > FEW_ROWS:
            return await self.read_rows(rows, computed, compute, query, *args)
        found = await self.read(query, *args)
        async with self._reading_elsewhere:
            return await self._compute.run_for_a_client(compute, found)


@dataclass(frozen=True)
class ViewerReader:
    """Reads as one caller, who may see some private practice."""

    reader: Reader
    viewer: Caller

    async def read(self, query: Callable[[Session, *Args], T], /, *args: *Args) -> T:
        return await self.reader.read(privacy.seen_by(self.viewer, query), *args)

    async def read_rows(self, rows: int, query: Callable[[Session, *Args], T], *args: *Args) -> T:
        return await self.reader.read_rows(rows, privacy.seen_by(self.viewer, query), *args)

    async def read_and_compute(
        self,
        rows: int,
        compute: Callable[[T], U],
        query: Callable[[Session, *Args], T],
        *args: *Args,
    ) -> U:
        seen = privacy.seen_by(self.viewer, query)
        return await self.reader.read_and_compute(rows, compute, seen, *args)


def computed(
    session: Session, compute: Callable[[T], U], query: Callable[[Session, *Args], T], *args: *Args
) -> U:
    return compute(query(session, *args))


def tournament_rows(session: Session, tournament_id: int) -> int:
    """How many rows describe a tournament, its matches aside."""
    return int(session.exec(select(rows_describing(tournament_id))).one())


def rows_describing(tournament_id: int | Mapped[int]) -> ColumnElement[int]:
    pairings, entrants, acts = (
        select(func.count()).where(model.tournament_id == tournament_id).scalar_subquery()
        for model in (PairingRow, EntrantRow, ActRow)
    )
    return pairings + entrants + acts
