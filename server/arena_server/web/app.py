"""The site put together: its routes, its errors, and the headers of every answer."""

from functools import partial
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.errors import ArenaError
from arena_server.web.fair_share import PerAddressLimit
from arena_server.web.routes import api, downloads, home, metrics, pairing, ratings, tournament
from arena_server.web.site import Site

ROUTES = [module.routes for module in (home, tournament, pairing, ratings, downloads, api, metrics)]

_WITH_STATIC = ("arena_server.web", "arena_core.viewer")
_HEADERS = {
    b"content-security-policy": b"default-src 'self'; base-uri 'none'; form-action 'none'",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-cache",
}
_STATUSES = {
    "INVALID_ARGUMENT": HTTPStatus.BAD_REQUEST,
    "FAILED_PRECONDITION": HTTPStatus.FORBIDDEN,
    "NOT_FOUND": HTTPStatus.NOT_FOUND,
    "RESOURCE_EXHAUSTED": HTTPStatus.SERVICE_UNAVAILABLE,
    "UNAVAILABLE": HTTPStatus.SERVICE_UNAVAILABLE,
}


def build_app(site: Site) -> ASGIApp:
    static = Mount(
        "/static", StaticFiles(packages=[(package, "static") for package in _WITH_STATIC])
    )
    app = Starlette(
        routes=[*(route for each in ROUTES for route in each.bound_to(site)), static],
        exception_handlers=dict.fromkeys((ArenaError, HTTPException), partial(_explain, site)),
    )
    # Its redirects unescape the path, which spoils a name that holds "?" or "#".
    app.router.redirect_slashes = False
    return PerAddressLimit(partial(_with_headers, app))


async def _explain(site: Site, request: Request, error: Exception) -> Response:
    if isinstance(error, ArenaError):
        status, message = _STATUSES.get(error.status, HTTPStatus.INTERNAL_SERVER_ERROR), str(error)
    elif request.method in ("GET", "HEAD"):
        status, message = HTTPStatus.NOT_FOUND, "there is nothing at this address."
    else:
        status, message = HTTPStatus.METHOD_NOT_ALLOWED, "this site can only be read: use GET."
    response: Response
    if request.scope["path"].startswith("/api/"):
        response = JSONResponse({"error": message})
    else:
        response = await site.page(request, "error.html", status=status, message=message)
    response.status_code = status
    if status is HTTPStatus.METHOD_NOT_ALLOWED:
        response.headers["Allow"] = "GET, HEAD"
    return response


async def _with_headers(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = list((_HEADERS | dict(message["headers"])).items())
        await send(message)

    await app(scope, receive, sending)
