"""Turns plain functions into routes."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeAlias

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena_server.web.site import Site

Handler: TypeAlias = Callable[[Site, Request], Awaitable[Response]]

TOURNAMENT = "/tournaments/{tournament}"
ROUND = TOURNAMENT + "/rounds/{round}"
PAIRING = ROUND + "/pairings/{pairing}"
BOT = "/bots/{team}/{bot}"
MATCH = "/matches/{match}"


class Routes:
    """Collects the handlers of one module."""

    def __init__(self, prefix: str = "") -> None:
        self.handlers: dict[str, Handler] = {}
        self._form_handlers: dict[str, Handler] = {}
        self._prefix = prefix

    def get(self, path: str) -> Callable[[Handler], Handler]:
        return partial(_register, self.handlers, self._prefix + path)

    def post(self, path: str) -> Callable[[Handler], Handler]:
        """For a form. Read it with `posted_form` or `User.form`, which check its CSRF token."""
        return partial(_register, self._form_handlers, self._prefix + path)

    def bound_to(self, site: Site) -> list[Route]:
        return [
            Route(path, partial(handler, site), methods=[method])
            for method, handlers in (("GET", self.handlers), ("POST", self._form_handlers))
            for path, handler in handlers.items()
        ]


def _register(handlers: dict[str, Handler], path: str, handler: Handler) -> Handler:
    handlers[path] = handler
    return handler
