"""What the pages show, as JSON."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

from sqlmodel import Session
from starlette.requests import Request
from starlette.responses import Response

from arena.plain import to_plain
from arena.values import Pool
from arena_server.results import bot_history, bracket, browsing, overview
from arena_server.store import bots, ratings, results
from arena_server.store.models import BotRow
from arena_server.store.paging import Page, PageRequest, cut
from arena_server.web import urls
from arena_server.web.routes import downloads, home
from arena_server.web.routes.pairing import find_pairing, match_line
from arena_server.web.routing import BOT, MATCH, PAIRING, ROUND, TOURNAMENT, Routes
from arena_server.web.site import Site

routes = Routes(urls.API)

_PAGE_SIZE, _LARGEST_PAGE = 100, 500


@routes.get("/")
async def index(site: Site, request: Request) -> Response:
    paths = [*routes.handlers, *downloads.routes.handlers]
    return await _json(site, {"routes": sorted(p for p in paths if p.startswith(urls.API))})


@routes.get("/tournaments")
async def list_tournaments(site: Site, request: Request) -> Response:
    kind = request.query_params.get("show", "all")
    return await _paged(site, request, await home.listed(site, kind, _window(request)))


@routes.get(TOURNAMENT)
async def tournament(site: Site, request: Request) -> Response:
    row = await site.find(request)
    fair_play = await site.read(browsing.fair_play, row)
    return await _json(site, {**vars(await site.describe(row)), "fair_play": fair_play})


@routes.get(TOURNAMENT + "/standings")
async def standings(site: Site, request: Request) -> Response:
    lines = await site.standings(await site.find(request))
    return await _paged(site, request, cut(lines, _window(request)))


@routes.get(TOURNAMENT + "/bracket")
async def ties(site: Site, request: Request) -> Response:
    return await _json(site, await site.read(bracket.bracket, await site.find(request)))


@routes.get(TOURNAMENT + "/entrants")
async def entrants(site: Site, request: Request) -> Response:
    details = await site.read(overview.details, await site.find(request))
    return await _paged(site, request, cut(details.entrants, _window(request)))


@routes.get(TOURNAMENT + "/acts")
async def acts(site: Site, request: Request) -> Response:
    page = await site.read(browsing.acts, await site.find(request), _window(request))
    return await _paged(site, request, page)


@routes.get(ROUND)
async def pairings(site: Site, request: Request) -> Response:
    row, round = await site.find(request), urls.path_number(request, "round")
    results.check_round(row, round)
    page = await site.read(browsing.pairings, row, round, _window(request))
    return await _paged(site, request, page)


@routes.get(PAIRING)
async def matches(site: Site, request: Request) -> Response:
    row, pairing = await find_pairing(site, request)
    page = await site.read(browsing.matches, row, pairing.round, pairing.pairing, _window(request))
    return await _paged(site, request, page, pairing=pairing)


@routes.get(MATCH)
async def match(site: Site, request: Request) -> Response:
    return await _json(site, await site.read(match_line, request.path_params["match"]))


@routes.get("/ratings")
async def list_ratings(site: Site, request: Request) -> Response:
    def with_id(pool: Pool) -> dict[str, Any]:
        return {"id": urls.pool_id(pool), **vars(pool)}

    listing = await site.ratings(request)
    page, pools = cut(listing.ratings, _window(request)), [with_id(p) for p in listing.pools]
    return await _paged(
        site, request, page, pool=with_id(listing.pool), pools=pools, anchor=listing.anchor
    )


@routes.get(BOT)
async def bot(site: Site, request: Request) -> Response:
    row = await site.read(bots.find, urls.path_bot(request))
    totals = await site.read(bot_history.totals, row)
    return await _json(site, {"bot": row.name, "kind": row.kind, **vars(totals)})


@routes.get(BOT + "/history")
async def history(site: Site, request: Request) -> Response:
    points = await site.read(ratings.history, urls.path_bot(request))
    return await _paged(site, request, cut(points, _window(request)))


async def _bot_list(
    query: Callable[[Session, BotRow, PageRequest], Page[Any]], site: Site, request: Request
) -> Response:
    row = await site.read(bots.find, urls.path_bot(request))
    return await _paged(site, request, await site.read(query, row, _window(request)))


routes.get(BOT + "/versions")(partial(_bot_list, bot_history.versions))
routes.get(BOT + "/opponents")(partial(_bot_list, bot_history.opponents))
routes.get(BOT + "/pairings")(partial(_bot_list, bot_history.appearances))


def _window(request: Request) -> PageRequest:
    size = urls.query_number(request, "page_size", _PAGE_SIZE)
    return urls.paging(request, min(size, _LARGEST_PAGE))


async def _paged(site: Site, request: Request, page: Page[Any], **more: object) -> Response:
    following = None
    if page.paging.number < page.pages:
        query = urlencode({**request.query_params, "page": page.paging.number + 1})
        following = f"{request.scope['raw_path'].decode()}?{query}"
    return await _json(site, {**more, "total": page.total, "next": following, "items": page.items})


async def _json(site: Site, value: object) -> Response:
    text = await site.in_thread(lambda: json.dumps(to_plain(value), separators=(",", ":")))
    return Response(text + "\n", media_type="application/json")
