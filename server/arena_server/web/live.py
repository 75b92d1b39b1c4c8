"""The two event streams: a tournament's changing page, and a pairing's live table."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from typing import Any

from starlette.responses import Response

from arena.values import Pairing, Tournament
from arena_core.viewer import live_data
from arena_server.results import browsing
from arena_server.store.models import TournamentRow
from arena_server.web import urls, wording
from arena_server.web.feeds import Event, Source, event
from arena_server.web.messages import TableView, WatchedTable
from arena_server.web.rendering import render
from arena_server.web.site import Site
from arena_server.web.streaming import LimitedStream

_POLL_S = 0.25
_RESULT_SHOWN_S = 2.5
_MIN_PAUSE_S = 0.5
# A page that is slow to make is made less often, so it takes a bounded share of the site.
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
    shown = None
    while shown is None or not shown.state.over:
        tournament = site.referee.holdups.added_to(await site.progress(row.id).get())
        started = time.monotonic()
        if tournament != shown:
            context = await load_context(shown := tournament)
            html = await site.in_thread(render, template, query={}, **context)
            yield event("page", {"html": html, "status": wording.progress(tournament)})
        if not tournament.state.over:
            await pause_after(time.monotonic() - started)
    yield event("end", {"url": urls.tournament(row.name)})


async def pause_after(rendering_s: float) -> None:
    await asyncio.sleep(max(_MIN_PAUSE_S, _PAUSE_PER_RENDER_TIME * rendering_s))


async def table_events(site: Site, row: TournamentRow, pairing: Pairing) -> AsyncGenerator[Event]:
    """One match of the pairing after another, until the pairing has ended."""
    any_match = WatchedTable(row.name, pairing.round, pairing.pairing, None)
    while not pairing.state.ended:
        view, shown = await site.referee.table(any_match), None
        if view is None:
            await asyncio.sleep(_MIN_PAUSE_S)
        while view is not None:
            if view != shown:
                yield await site.in_thread(_match_event, shown := view)
            await asyncio.sleep(_RESULT_SHOWN_S if view.public.result else _POLL_S)
            if view.public.over:
                break
            view = await site.referee.table(any_match._replace(match_id=view.label.id))
        pairing = await site.read(browsing.pairing, row, pairing.round, pairing.pairing)
    yield event("end", {"url": urls.pairing(row.name, pairing)})


def _match_event(view: TableView) -> Event:
    return event("match", live_data(view.label, view.public))
