"""The current ratings of each pool, fitted again only when its results have changed."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from sqlmodel import Session, func, select

from arena.values import Pool, Rating, RatingList
from arena_server.base.compute import ComputePool
from arena_server.results.packed import fit
from arena_server.results.reader import FEW_ROWS, Reader
from arena_server.store import ratings
from arena_server.store.database import Store, StoreError, read_only
from arena_server.store.models import PairingRow, TournamentRow
from scopone import Rules

_WARM_UP_DELAY_S = 1.0


class _CachedFit(NamedTuple):
    key: int
    began: int
    """A number from `RatingCache._order`."""
    ratings: tuple[Rating, ...]


class RatingCache:
    def __init__(
        self, store: Reader | Store, fit: Callable[[str], Awaitable[tuple[Rating, ...]]]
    ) -> None:
        self._store = store
        self._fit = fit
        self._fits: dict[str, _CachedFit] = {}
        self._fitting = asyncio.Lock()
        self._order = itertools.count()

    async def fitted(self, pool_key: str, reader: Reader | None = None) -> tuple[Rating, ...]:
        """Callers that wait together share one fit, so a crowd can't hold up a director."""
        key = await (reader or self._store).read(ratings.cache_key, pool_key)
        if not key:
            return ()
        asked = next(self._order)
        async with self._fitting:
            kept = self._fits.get(pool_key)
            if kept is None or (kept.key != key and kept.began < asked):
                kept = _CachedFit(key, next(self._order), await self._fit(pool_key))
                self._fits[pool_key] = kept
            return kept.ratings

    async def run(self) -> None:
        """Fits the latest pool soon after a start, so that its first reader needn't wait."""
        await asyncio.sleep(_WARM_UP_DELAY_S)
        with suppress(StoreError):
            await self.listed(None)

    async def listed(self, pool: Pool | None, reader: Reader | None = None) -> RatingList:
        """By default, the pool of the latest tournament with rated results."""
        pools = await (reader or self._store).read(ratings.pools)
        pool = pool or (pools[0] if pools else Pool(Rules()))
        return RatingList(await self.fitted(ratings.pool_key(pool), reader), pool, tuple(pools))


def fit_pool(session: Session, pool_key: str) -> tuple[Rating, ...]:
    return fit(ratings.boards(session, pool_key))


async def fit_elsewhere(store: Store, compute: ComputePool, pool_key: str) -> tuple[Rating, ...]:
    """Fits in another process, which also reads the results if they are many."""
    if await store.read(rated_pairings, pool_key) > FEW_ROWS:
        return await compute.run(read_only, store.url, fit_pool, pool_key)
    return await compute.run(fit, await store.read(ratings.boards, pool_key))


def rated_pairings(session: Session, pool_key: str) -> int:
    pairings = select(func.count()).select_from(PairingRow).join(TournamentRow)
    return session.exec(pairings.where(TournamentRow.pool == pool_key, PairingRow.rated)).one()
