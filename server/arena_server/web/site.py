"""What every route works with."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, ParamSpec, TypeVar, TypeVarTuple

from sqlmodel import Session
from starlette.requests import Request
from starlette.responses import HTMLResponse

from arena.client import Client
from arena.errors import ArenaError, NotFoundError, UnavailableError
from arena.values import Caller, RatingList, Standing, Tournament, TournamentState
from arena_core.base.names import quoted
from arena_server.base.config import Config
from arena_server.base.signing_key import signing_key_in
from arena_server.base.timed_cache import TimedCache
from arena_server.base.token_buckets import FailedLogins
from arena_server.results import browsing, overview, packed
from arena_server.results.rating_cache import RatingCache, fit_pool
from arena_server.results.rating_views import RatingViews
from arena_server.results.reader import FEW_ROWS, computed
from arena_server.results.standings_cache import StandingsCache
from arena_server.store import posts, ratings, tournaments
from arena_server.store.database import read_only
from arena_server.store.engines import database_url
from arena_server.store.models import TournamentRow
from arena_server.store.paging import PageRequest
from arena_server.web import cookies, urls
from arena_server.web.api_link import ApiLink
from arena_server.web.feeds import EventFeeds
from arena_server.web.messages import GrpcAddresses
from arena_server.web.notices import FormNotices
from arena_server.web.referee_link import RefereeLink
from arena_server.web.rendering import render
from arena_server.web.streaming import StreamSlots

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")
Args = TypeVarTuple("Args")

# Threads share one interpreter, so more would only slow each other.
_WORK_AT_ONCE = 2
_UNFINISHED_LISTED = 24
_PROGRESS_KEPT_S = 0.25
_HOSTING_KEPT_S, _HOSTING_TIMEOUT_S = 10, 3


class Site:
    def __init__(self, config: Config, referee: RefereeLink, grpc: GrpcAddresses) -> None:
        self.config = config
        self.referee = referee
        self.grpc_address = grpc.bound
        self.api = ApiLink(grpc.for_site)
        self.signing_key = signing_key_in(config.data)
        self.failed_logins = FailedLogins(config.limits)
        self.uploads_arriving = Counter[Caller]()
        self.notices = FormNotices()
        self.feeds = EventFeeds()
        self.slots = StreamSlots(config.limits.web_streams)
        self._url = database_url(config.data, config.database)
        # Not among `_working`: a large fit takes seconds, for which other pages must not wait.
        fit = partial(asyncio.to_thread, read_only, self._url, fit_pool)
        self.rating_cache = RatingCache(self, fit)
        self.progress = lru_cache(config.limits.web_streams)(self._progress)
        """A tournament by id, read once for all the live pages that poll it."""
        self.takes_uploads = TimedCache(self._takes_uploads, _HOSTING_KEPT_S)
        self._exporting = asyncio.Lock()
        self._working = asyncio.Semaphore(_WORK_AT_ONCE)
        self._fitting = asyncio.Lock()
        self._standings = StandingsCache(packed.standings)
        self._ratings = RatingViews(self.rating_cache)

    async def read(self, query: Callable[[Session, *Args], T], /, *args: *Args) -> T:
        return await self.in_thread(read_only, self._url, query, *args)

    async def read_rows(self, rows: int, query: Callable[[Session, *Args], T], *args: *Args) -> T:
        """One at a time, so that downloads leave a thread free for pages."""
        async with self._exporting:
            return await self.read(query, *args)

    async def read_and_compute(
        self,
        rows: int,
        compute: Callable[[T], U],
        query: Callable[[Session, *Args], T],
        *args: *Args,
    ) -> U:
        """Large ones take turns, and leave the pages' threads free."""
        if rows <= FEW_ROWS:
            return await self.read(computed, compute, query, *args)
        async with self._fitting:
            return await asyncio.to_thread(read_only, self._url, computed, compute, query, *args)

    async def in_thread(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Does `work` on a thread, so that the event loop stays free."""
        async with self._working:
            return await asyncio.to_thread(work, *args, **kwargs)

    async def page(self, request: Request, template: str, **context: Any) -> HTMLResponse:
        query = dict(request.query_params)
        context.setdefault("signed_in", bool(cookies.read(request, cookies.SESSION)))
        context["site_title"] = ""
        with suppress(UnavailableError):  # the page may be the one that reports the outage
            context["site_title"] = await self.read(posts.title)
        return HTMLResponse(await self.in_thread(render, template, query=query, **context))

    async def find(self, request: Request) -> TournamentRow:
        return await self.read(tournaments.find, urls.path_name(request, "tournament"))

    async def describe(self, row: TournamentRow) -> Tournament:
        return self.referee.holdups.added_to(await self.read(overview.describe_by_id, row.id))

    async def unfinished(self) -> list[Tournament]:
        """Those under way, and then the coming ones, soonest first. Practice is left out."""
        found, paging = list[Tournament](), PageRequest(1, _UNFINISHED_LISTED)
        for states in ([TournamentState.RUNNING, TournamentState.PAUSED], [TournamentState.OPEN]):
            found += (await self.read(browsing.tournaments_in, states, False, paging)).items
        return [self.referee.holdups.added_to(each) for each in found]

    async def standings(self, row: TournamentRow) -> Sequence[Standing]:
        """Ranked once for each change, however many ask."""
        return await self._standings.get(self, row.name)

    async def ratings(self, request: Request) -> RatingList:
        """Of the pool that the request names, or else the latest; in order of group."""
        pool = None
        if wanted := request.query_params.get("pool"):
            known = {urls.pool_id(each): each for each in await self.read(ratings.pools)}
            if (pool := known.get(wanted)) is None:
                raise NotFoundError(f"there is no pool {quoted(wanted)}. Leave it out to see them.")
        anchor, current = request.query_params.get("anchor"), urls.query_flag(request, "current")
        listing = await self._ratings.listed(self, pool, anchor or None, current)
        return replace(listing, ratings=tuple(sorted(listing.ratings, key=lambda r: r.group)))

    async def _takes_uploads(self) -> bool:
        """True unless the server says otherwise in good time."""
        with suppress(ArenaError, TimeoutError):
            async with asyncio.timeout(_HOSTING_TIMEOUT_S):
                return (await self.api.ask("", Client.hosting)).refusal is None
        return True

    def _progress(self, tournament_id: int) -> TimedCache[Tournament]:
        load = partial(self.read, overview.describe_by_id, tournament_id)
        return TimedCache(load, _PROGRESS_KEPT_S)
