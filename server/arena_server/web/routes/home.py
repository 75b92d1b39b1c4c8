"""The home page, and the lists of tournaments that it leads to."""

import shlex

from starlette.requests import Request
from starlette.responses import Response

from arena.errors import InvalidError
from arena.values import Tournament, TournamentState
from arena_core.base.names import quoted
from arena_core.base.phrases import host_and_port
from arena_server.results import browsing
from arena_server.store.paging import Page, PageRequest
from arena_server.web import urls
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
    source = site.config.install_source
    return await site.page(
        request,
        "home.html",
        lists={kind: await listed(site, kind, PageRequest(1, _ON_HOME)) for kind in kinds},
        source=source and shlex.quote(source),
        address=_address_for_teams(site, request),
        tls=site.config.tls_cert is not None or request.headers.get("x-forwarded-proto") == "https",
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


def _address_for_teams(site: Site, request: Request) -> str:
    """Unless the organiser says otherwise, the host at which the reader found the site."""
    if site.config.public_address:
        return site.config.public_address
    own_host, _, port = site.grpc_address.rpartition(":")
    host = request.url.hostname or own_host.strip("[]")
    return host_and_port(host, port)
