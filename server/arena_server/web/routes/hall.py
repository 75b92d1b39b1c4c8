"""The hall view: a tournament on a projector, one slide after another."""

import asyncio
import time
from collections.abc import AsyncGenerator
from functools import partial

from starlette.requests import Request
from starlette.responses import Response

from arena.values import PairingState, Tournament
from arena_core.formats.verdict import prize_verdict
from arena_server.results import browsing
from arena_server.results.bracket import bracket_by_id
from arena_server.store import posts
from arena_server.store.models import TournamentRow
from arena_server.web import hall_slides, live, urls
from arena_server.web.feeds import Event, event
from arena_server.web.messages import TABLES_A_QUESTION, WatchedTable
from arena_server.web.rendering import render
from arena_server.web.routing import TOURNAMENT, Routes
from arena_server.web.site import Site

routes = Routes(TOURNAMENT)

_SLIDE_S, _LONGEST_SLIDE_S = 12, 3600


@routes.get("/hall")
async def hall(site: Site, request: Request) -> Response:
    row = await site.find(request)
    seconds = min(urls.query_number(request, "seconds", _SLIDE_S), _LONGEST_SLIDE_S)
    return await site.page(request, "hall.html", name=row.name, seconds=seconds)


@routes.get("/hall/events")
async def hall_events(site: Site, request: Request) -> Response:
    row = await site.find(request)
    return live.stream(site, ("hall", row.id), partial(_changes, site, row))


async def _changes(site: Site, row: TournamentRow) -> AsyncGenerator[Event]:
    """It has no end, since announcements go on after a tournament's."""
    shown = None
    while True:
        started = time.monotonic()
        t = site.referee.holdups.added_to(await site.progress(row.id).get())
        html = await _slides(site, row, t)
        took_s = time.monotonic() - started
        if (now := {"html": html, "tables": await _tables_in_play(site, row, t)}) != shown:
            yield event("hall", shown := now)
        await live.pause_after(took_s)


async def _slides(site: Site, row: TournamentRow, t: Tournament) -> str:
    lines, bracket = await site.standings(row), await site.read(bracket_by_id, row.id)
    return await site.in_thread(
        render,
        "hall_slides.html",
        t=t,
        site_title=await site.read(posts.title),
        announcements=await site.read(posts.announcements, 1),
        lines=lines,
        prizes=prize_verdict(t, lines),
        standings=hall_slides.standings_slides(lines),
        brackets=hall_slides.bracket_slides(bracket, t.round),
    )


async def _tables_in_play(site: Site, row: TournamentRow, t: Tournament) -> list[str]:
    """The addresses of their streams. A running pairing may still be waiting for a table."""
    if t.state.over:
        return []
    latest = await site.read(browsing.latest_pairings, row, TABLES_A_QUESTION)
    running = [p for p in latest if p.state is PairingState.RUNNING]
    views = await asyncio.gather(
        *(site.referee.table(WatchedTable(row.name, p.round, p.pairing, None)) for p in running)
    )
    in_play = (p for p, view in zip(running, views, strict=True) if view)
    return [f"{urls.pairing(row.name, p)}/events" for p in in_play]
