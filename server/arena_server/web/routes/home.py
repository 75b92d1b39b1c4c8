"""The home page, and the lists of tournaments that it leads to."""

import shlex

from starlette.requests import Request
from starlette.responses import Response

from arena.errors import InvalidError
from arena.values import Tournament, TournamentState
from arena_core.base.names import quoted
from arena_server.results import browsing
from arena_server.store import posts
from arena_server.store.paging import Page, PageRequest
from arena_server.web import urls
from arena_server.web.entry_steps import next_to_enter, team_address
from arena_server.web.routes.downloads import PROTOS
from arena_server.web.routing import Routes
from arena_server.web.site import Site

routes = Routes()

_LISTS = {
    "all": tuple(TournamentState),
    "running": (TournamentState.RUNNING, TournamentState.PAUSED),
    "coming": (TournamentState.OPEN,),
    "finished": (TournamentState.FINISHED, TournamentState.CANCELLED),
    "practice": tuple(TournamentState),
}
_ON_HOME, _A_PAGE = 4, 24


@routes.get("/")
async def home(site: Site, request: Request) -> Response:
    kinds = ("running", "coming", "finished", "practice")
    lists = {kind: await listed(site, kind, PageRequest(1, _ON_HOME)) for kind in kinds}
    running, coming, finished = (lists[kind].items for kind in kinds[:3])
    target, config = next_to_enter(coming, running), site.config
    # Between tournaments, the latest is the best guide to the next.
    model = target or next(
        (t for t in (*coming, *running, *finished) if not t.settings.against), None
    )
    https = request.headers.get("x-forwarded-proto") == "https"
    return await site.page(
        request,
        "home.html",
        text=await site.read(posts.site_text),
        lists=lists,
        target=target,
        hosted_only=bool(model and model.settings.hosted_only),
        hosting=await site.takes_uploads.get(),
        source=config.install_source and shlex.quote(config.install_source),
        server=team_address(config, site.grpc_address, request.url, https),
        own_certificate=config.tls_cert is not None,
        protos=PROTOS,
    )


@routes.get("/tournaments")
async def tournaments(site: Site, request: Request) -> Response:
    kind = request.query_params.get("show", "all")
    page = await listed(site, kind, urls.paging(request, _A_PAGE))
    return await site.page(request, "tournaments.html", kind=kind, kinds=_LISTS, page=page)


async def listed(site: Site, kind: str, paging: PageRequest) -> Page[Tournament]:
    if kind not in _LISTS:
        raise InvalidError(f"show must be one of {', '.join(_LISTS)}, not {quoted(kind)}.")
    page = await site.read(browsing.tournaments_in, _LISTS[kind], kind == "practice", paging)
    return page.map(site.referee.holdups.added_to)
