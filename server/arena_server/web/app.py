"""The site put together: its routes, its errors, and the headers of every answer."""

from collections.abc import Mapping
from functools import partial
from http import HTTPStatus
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.errors import ArenaError, TokenError
from arena_server.web.fair_share import PerAddressLimit
from arena_server.web.routes import (
    api,
    downloads,
    hall,
    home,
    login,
    manual,
    match_output,
    metrics,
    organiser,
    pairing,
    ratings,
    team,
    tournament,
    uploads,
)
from arena_server.web.site import Site

_PUBLIC = (home, manual, tournament, hall, pairing, ratings, downloads, api, metrics)
_SIGNED_IN = (login, team, uploads, match_output, organiser)
ROUTES = [module.routes for module in (*_PUBLIC, *_SIGNED_IN)]

_WITH_STATIC = ("arena_server.web", "arena_core.viewer")
_HEADERS = {
    b"content-security-policy": b"default-src 'self'; base-uri 'none'; form-action 'none'",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-cache",
}
_MESSAGES = {
    HTTPStatus.NOT_FOUND: "there is nothing at this address.",
    HTTPStatus.METHOD_NOT_ALLOWED: "this address doesn't take that kind of request.",
}
_STATUSES = {
    "INVALID_ARGUMENT": HTTPStatus.BAD_REQUEST,
    "FAILED_PRECONDITION": HTTPStatus.FORBIDDEN,
    "PERMISSION_DENIED": HTTPStatus.FORBIDDEN,
    "DEADLINE_EXCEEDED": HTTPStatus.SERVICE_UNAVAILABLE,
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
    if isinstance(error, TokenError):
        return _to_sign_in(request)
    headers: Mapping[str, str] = {}
    if isinstance(error, HTTPException):
        status, headers = HTTPStatus(error.status_code), error.headers or {}
        message = _MESSAGES.get(status, error.detail)
    else:
        assert isinstance(error, ArenaError)
        status, message = _STATUSES.get(error.status, HTTPStatus.INTERNAL_SERVER_ERROR), str(error)
    response: Response
    if request.scope["path"].startswith("/api/"):
        response = JSONResponse({"error": message})
    else:
        response = await site.page(request, "error.html", status=status, message=message)
    response.status_code = status
    response.headers.update(headers)
    return response


def _to_sign_in(request: Request) -> Response:
    back = f"?{urlencode({'next': request.scope['raw_path']})}" if request.method == "GET" else ""
    return RedirectResponse(f"/login{back}", HTTPStatus.SEE_OTHER)


async def _with_headers(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            own = {name for name, _ in message["headers"]}
            usual = [(name, value) for name, value in _HEADERS.items() if name not in own]
            message["headers"] = [*usual, *message["headers"]]
        await send(message)

    await app(scope, receive, sending)
