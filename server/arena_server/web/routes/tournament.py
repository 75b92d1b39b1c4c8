"""A tournament's pages."""

from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from arena.values import Tournament
from arena_core.formats.registry import is_continuous
from arena_core.formats.verdict import prize_verdict
from arena_core.match_log.signing import fingerprint
from arena_server.results import browsing
from arena_server.results.bracket import bracket_by_id
from arena_server.store import results, secrets
from arena_server.store.models import TournamentRow
from arena_server.store.paging import PageRequest, cut
from arena_server.web import crosstable, live, urls
from arena_server.web.routing import ROUND, TOURNAMENT, Routes
from arena_server.web.site import Site

routes = Routes()

_PAGE_SIZE = 50
_PAIRINGS_BESIDE_STANDINGS = 8
_LARGEST_GRID = 16
_ROUND_COLUMNS = 14


@routes.get(TOURNAMENT)
async def standings(site: Site, request: Request) -> Response:
    row, paging = await site.find(request), urls.paging(request, _PAGE_SIZE)
    shown = await _standings(site, row, paging, await site.describe(row))
    events = f"{urls.tournament(row.name)}/events?page={paging.number}"
    return await site.page(request, "live.html", part="standings.html", events=events, **shown)


@routes.get(TOURNAMENT + "/events")
async def standings_events(site: Site, request: Request) -> Response:
    row, paging = await site.find(request), urls.paging(request, _PAGE_SIZE)
    load_context = partial(_standings, site, row, paging)
    source = partial(live.page_events, site, row, "standings.html", load_context)
    return live.stream(site, ("standings", row.id, paging), source)


@routes.get(ROUND)
async def round_page(site: Site, request: Request) -> Response:
    row, paging = await site.find(request), urls.paging(request, _PAGE_SIZE)
    number = urls.path_number(request, "round")
    shown = await _round(site, row, number, paging, await site.describe(row))
    events = f"{urls.round(row.name, number)}/events?page={paging.number}"
    return await site.page(request, "live.html", part="round.html", events=events, **shown)


@routes.get(ROUND + "/events")
async def round_events(site: Site, request: Request) -> Response:
    row, paging = await site.find(request), urls.paging(request, _PAGE_SIZE)
    number = urls.path_number(request, "round")
    results.check_round(row, number)
    load_context = partial(_round, site, row, number, paging)
    source = partial(live.page_events, site, row, "round.html", load_context)
    return live.stream(site, ("round", row.id, number, paging), source)


@routes.get(TOURNAMENT + "/crosstable")
async def crosstable_page(site: Site, request: Request) -> Response:
    row = await site.find(request)
    page = cut(await site.standings(row), urls.paging(request, _PAGE_SIZE))
    rounds = cut(range(1, row.round + 1), urls.paging(request, _ROUND_COLUMNS, "rounds"))
    grid = page.total <= _LARGEST_GRID and rounds.total <= _LARGEST_GRID
    grid &= not row.settings.against  # the teams of a grading don't meet
    columns = range(1, row.round + 1) if grid else rounds.items
    bots = [standing.bot for standing in page.items]
    pairings = await site.read(browsing.pairings_of, row, bots, columns)
    if grid:
        lines = await site.in_thread(crosstable.by_opponent, page.items, pairings)
    else:
        lines = await site.in_thread(crosstable.by_round, page.items, pairings, columns)
    shown = {"page": page, "rounds": rounds, "grid": grid, "lines": lines}
    return await site.page(request, "crosstable.html", t=await site.describe(row), **shown)


@routes.get(TOURNAMENT + "/about")
async def about(site: Site, request: Request) -> Response:
    row = await site.find(request)
    return await site.page(
        request,
        "about.html",
        t=await site.describe(row),
        key=fingerprint(site.signing_key),
        fair=await site.read(browsing.fair_play, row),
        acts=await site.read(browsing.acts, row, urls.paging(request, _PAGE_SIZE)),
    )


async def _standings(
    site: Site, row: TournamentRow, paging: PageRequest, t: Tournament
) -> dict[str, Any]:
    top = PageRequest(1, _PAIRINGS_BESIDE_STANDINGS)
    if is_continuous(t.settings):
        pairings = cut(await site.read(browsing.latest_pairings, row, top.size), top)
    else:
        pairings = await site.read(browsing.pairings, row, t.round, top)
    ties = await site.read(bracket_by_id, row.id)
    lines = await site.standings(row)
    prizes = prize_verdict(t, lines)
    return {
        "t": t,
        "page": cut(lines, paging),
        "pairings": pairings,
        "prizes": prizes,
        "bracket": ties,
    }


async def _round(
    site: Site, row: TournamentRow, number: int, paging: PageRequest, t: Tournament
) -> dict[str, Any]:
    results.check_round(row, number)
    page = await site.read(browsing.pairings, row, number, paging)
    own_secret = await site.read(secrets.own, row, number)
    return {"t": t, "round": number, "page": page, "own_secret": own_secret}
