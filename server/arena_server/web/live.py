"""The two event streams: a tournament's changing page, and a pairing's live table."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from contextlib import aclosing
from typing import Any

from starlette.responses import Response

from arena.values import Pairing, Tournament
from arena_core.referee.public import MatchLabel, ObservableMatch, PublicMatch
from arena_core.viewer import live_data
from arena_server.results import browsing
from arena_server.store.models import TournamentRow
from arena_server.web import urls, wording
from arena_server.web.feeds import Event, Source, event
from arena_server.web.rendering import render
from arena_server.web.site import Site
from arena_server.web.streaming import LimitedStream

_POLL_S = 0.25
_RESULT_SHOWN_S = 2.5
_MIN_PAUSE_S = 0.5
# A page that is slow to make is made less often, so it takes a bounded share of the server.
_PAUSE_PER_RENDER_TIME = 5


def stream(site: Site, key: Hashable, source: Source) -> Response:
    headers = {"X-Accel-Buffering": "no"}  # or nginx would hold events back
    return LimitedStream(site.slots, site.feeds.follow(key, source), "text/event-stream", headers)


async def page_events(
    site: Site,
    row: TournamentRow,
    template: str,
    load_context: Callable[[Tournament], Awaitable[dict[str, Any]]],
) -> AsyncGenerator[Event]:
    """The changing part of a page, each time that its tournament changes."""
    async with aclosing(site.services.updates.watch(row.id)) as updates:
        async for tournament in updates:
            started = time.monotonic()
            html = await site.in_thread(
                render, template, query={}, **await load_context(tournament)
            )
            yield event("page", {"html": html, "status": wording.progress(tournament)})
            if not tournament.state.over:
                took_s = time.monotonic() - started
                await asyncio.sleep(max(_MIN_PAUSE_S, _PAUSE_PER_RENDER_TIME * took_s))
    yield event("end", {"url": urls.tournament(row.name)})


async def table_events(site: Site, row: TournamentRow, pairing: Pairing) -> AsyncGenerator[Event]:
    """One match of the pairing after another, until the pairing has ended."""
    while not pairing.state.ended:
        if match := _now_playing(site, row.name, pairing):
            shown = None
            while shown is None or not shown.over:
                if (public := match.public()) != shown:
                    yield await site.in_thread(_match_event, match.label, shown := public)
                await asyncio.sleep(_RESULT_SHOWN_S if public.result else _POLL_S)
        else:
            await asyncio.sleep(_MIN_PAUSE_S)
        pairing = await site.read(browsing.pairing, row, pairing.round, pairing.pairing)
    yield event("end", {"url": urls.pairing(row.name, pairing)})


def _now_playing(site: Site, tournament: str, pairing: Pairing) -> ObservableMatch | None:
    place = (pairing.round, pairing.pairing)
    playing = site.services.live_matches.matches(tournament)
    ours = [match for match in playing if (match.label.round, match.label.pairing) == place]
    return next((match for match in ours if not match.public().over), None)


def _match_event(label: MatchLabel, public: PublicMatch) -> Event:
    return event("match", live_data(label, public))
