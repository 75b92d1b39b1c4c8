"""A pairing's page, its live table, and the replays of its matches."""

from functools import partial
from typing import Any

from sqlmodel import Session
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from arena.values import Pairing
from arena_core.match_log.lines import match_data
from arena_core.referee.record import MatchRecord
from arena_core.viewer import replay_data
from arena_server.results import browsing, log_sections
from arena_server.store.models import TournamentRow
from arena_server.store.packing import unpack
from arena_server.web import live, urls, wording
from arena_server.web.routing import MATCH, PAIRING, Routes
from arena_server.web.site import Site

routes = Routes()

_MATCHES = 100  # even, so that a board's two matches share a page


@routes.get(PAIRING)
async def pairing_page(site: Site, request: Request) -> Response:
    row, pairing = await find_pairing(site, request)
    paging = urls.paging(request, _MATCHES)
    page = await site.read(browsing.matches, row, pairing.round, pairing.pairing, paging)
    hidden = wording.unrevealed(row.settings, pairing)
    return await site.page(
        request,
        "pairing.html",
        name=row.name,
        pairing=pairing,
        page=page,
        hidden=hidden,
        grading=bool(row.settings.against),
    )


@routes.get(PAIRING + "/live")
async def live_table(site: Site, request: Request) -> Response:
    row, pairing = await find_pairing(site, request)
    if pairing.state.ended or wording.unrevealed(row.settings, pairing):
        return RedirectResponse(urls.pairing(row.name, pairing))
    return await site.page(request, "live_table.html", name=row.name, pairing=pairing)


@routes.get(PAIRING + "/events")
async def table_events(site: Site, request: Request) -> Response:
    row, pairing = await find_pairing(site, request)
    key = ("table", row.id, pairing.round, pairing.pairing)
    return live.stream(site, key, partial(live.table_events, site, row, pairing))


@routes.get(MATCH)
async def replay(site: Site, request: Request) -> Response:
    line = await site.read(match_line, request.path_params["match"])
    data = await site.in_thread(replay_data, line)
    return await site.page(request, "replay.html", match=line, data=data)


async def find_pairing(site: Site, request: Request) -> tuple[TournamentRow, Pairing]:
    row = await site.find(request)
    round, number = urls.path_number(request, "round"), urls.path_number(request, "pairing")
    return row, await site.read(browsing.pairing, row, round, number)


def match_line(session: Session, match_id: str) -> dict[str, Any]:
    """Raises RefusedError until the match's pairing has ended."""
    plan, packed = log_sections.one_match(session, match_id)
    return match_data(MatchRecord(plan, unpack(packed)))
