"""A pool's ratings as a caller asks for them: against an anchor, or of current versions only."""

from dataclasses import replace
from functools import partial

from sqlmodel import Session

from arena.errors import NotFoundError
from arena.values import Pool, Rating, RatingList
from arena_core.base.names import name_key, quoted
from arena_server.results import packed
from arena_server.results.rating_cache import RatingCache, rated_pairings
from arena_server.results.reader import Reader
from arena_server.results.result_cache import ResultCache
from arena_server.store import bots, ratings


class RatingViews:
    """Anchored fits wait in their caller's queue, where no director waits behind them."""

    def __init__(self, cache: RatingCache) -> None:
        self._cache = cache
        self._anchored = ResultCache[tuple[Rating, ...]]()

    async def listed(
        self, reader: Reader, pool: Pool | None, anchor: str | None, current: bool
    ) -> RatingList:
        listing = await self._cache.listed(pool, reader)
        if anchor is not None:
            anchor = await reader.read(_rated_name, listing, anchor)
            key = ratings.pool_key(listing.pool)
            rows, fit = await reader.read(rated_pairings, key), partial(packed.fit, anchor=anchor)
            load = partial(reader.read_and_compute, rows, fit, ratings.boards, key)
            edition = await reader.read(ratings.cache_key, key)
            fitted = await self._anchored.get((key, anchor), edition, load)
            listing = replace(listing, ratings=fitted, anchor=anchor)
        if current:
            names = await reader.read(bots.current_names)
            listing = replace(listing, ratings=tuple(r for r in listing.ratings if r.bot in names))
        return listing


def _rated_name(session: Session, listing: RatingList, name: str) -> str:
    """A hosted bot's name alone means its current version."""
    bot_name, at, number = name.strip().partition("@")
    bot = bots.find(session, bot_name)
    wanted = f"{bot.name}@{number}" if at else bots.versioned(bot.name, bot.version)
    for rating in listing.ratings:
        if name_key(rating.bot) == name_key(wanted):
            return rating.bot
    raise NotFoundError(
        f"{quoted(wanted)} can't be the anchor, as it has no rating in the pool: {listing.pool}. "
        "Choose a bot that has one."
    )
