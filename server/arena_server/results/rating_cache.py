"""The current ratings of each pool, fitted again only when its results have changed."""

import asyncio
from contextlib import suppress

from arena.values import Pool, Rating, RatingList
from arena_server.base.compute import ComputePool
from arena_server.store import ratings
from arena_server.store.database import Store, StoreError
from scopone import Rules

_WARM_UP_DELAY_S = 1.0


class RatingCache:
    def __init__(self, store: Store, compute: ComputePool) -> None:
        self._store = store
        self._compute = compute
        self._fits: dict[str, tuple[int, tuple[Rating, ...]]] = {}
        self._fitting = asyncio.Lock()

    async def fitted(self, pool_key: str) -> tuple[Rating, ...]:
        async with self._fitting:
            key = await self._store.read(ratings.cache_key, pool_key)
            if not key:
                return ()
            if pool_key not in self._fits or self._fits[pool_key][0] != key:
                boards = await self._store.read(ratings.boards, pool_key)
                estimates = await self._compute.fit(boards) if boards else []
                self._fits[pool_key] = key, tuple(estimates)
            return self._fits[pool_key][1]

    async def run(self) -> None:
        """Fits the latest pool soon after a start, so that its first reader needn't wait."""
        await asyncio.sleep(_WARM_UP_DELAY_S)
        with suppress(StoreError):
            await self.listed(None)

    async def listed(self, pool: Pool | None) -> RatingList:
        """By default, the pool of the latest tournament with rated results."""
        pools = await self._store.read(ratings.pools)
        pool = pool or (pools[0] if pools else Pool(Rules()))
        return RatingList(await self.fitted(ratings.pool_key(pool)), pool, tuple(pools))
