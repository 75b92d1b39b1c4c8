"""A request from somebody who has signed in: their calls, their forms and their pages."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from arena.client import Client
from arena.errors import ArenaError, NotAllowedError, TokenError
from arena.values import Caller, Role
from arena_server.store.sessions import is_session
from arena_server.web import cookies
from arena_server.web.feeds import Event, event
from arena_server.web.forms import posted_form
from arena_server.web.notices import FormNotice
from arena_server.web.rendering import render
from arena_server.web.site import Site

T = TypeVar("T")

PRIVATE_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
}


@dataclass(frozen=True, repr=False)
class User:
    site: Site
    request: Request
    credential: str
    caller: Caller

    @staticmethod
    async def of(site: Site, request: Request) -> "User":
        """Raises TokenError unless the API knows the request's session."""
        credential = cookies.read(request, cookies.SESSION)
        if not is_session(credential):
            raise TokenError("sign in first.")
        return User(site, request, credential, await site.api.ask(credential, Client.caller))

    @property
    def home(self) -> str:
        return "/team" if self.caller.role is Role.TEAM else "/organiser"

    async def ask(self, calls: Callable[[Client], T]) -> T:
        return await self.site.api.ask(self.credential, calls)

    def form(self, *, with_file: bool = False) -> AbstractAsyncContextManager[FormData]:
        limits = self.site.config.limits
        return posted_form(self.request, self.credential, limits, with_file=with_file)

    async def act(self, change: Callable[[Client], str]) -> Response:
        """Makes a change, and goes to the user's page, which says what `change` returned."""
        try:
            return self.redirect(self.home, await self.ask(change))
        except ArenaError as error:
            return self.refused(error)

    def refused(self, error: ArenaError) -> Response:
        """Back to the user's page, with the reason. A user who had no right gets an error page."""
        if isinstance(error, TokenError | NotAllowedError):
            raise error
        return self.redirect(self.home, str(error), failed=True)

    def redirect(self, to: str, notice: str = "", *, failed: bool = False) -> Response:
        if notice:
            self.site.notices.leave(self.credential, FormNotice(notice, failed))
        return RedirectResponse(to, HTTPStatus.SEE_OTHER)

    async def page(self, template: str, **context: Any) -> Response:
        response = await self.site.page(
            self.request,
            template,
            csrf=cookies.csrf_token(self.credential),
            notice=self.site.notices.take(self.credential),
            home=self.home,
            **context,
        )
        response.headers.update(PRIVATE_HEADERS)
        return response

    async def page_events(
        self,
        template: str,
        load_context: Callable[[], Awaitable[dict[str, Any]]],
        pause_s: float,
    ) -> AsyncGenerator[Event]:
        """A part of a page, again and again. The context has its `spoken` status, and `settled`."""
        while True:
            context = await load_context()
            html = await self.site.in_thread(render, template, **context)
            yield event("page", {"html": html, "status": context["spoken"]})
            if context["settled"]:
                break
            await asyncio.sleep(pause_s)
        yield event("end", {})
