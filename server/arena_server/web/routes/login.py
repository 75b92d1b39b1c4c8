"""Signing in with a token, and signing out."""

import re
import secrets
from contextlib import suppress
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from arena.client import Client
from arena.errors import LimitError, NotAllowedError, TokenError
from arena_server.store.models import utc_now
from arena_server.web import cookies, forms
from arena_server.web.fair_share import address_of
from arena_server.web.routing import Routes
from arena_server.web.site import Site
from arena_server.web.users import PRIVATE_HEADERS, User

routes = Routes()

_TOKEN = re.compile("[!-~]{1,1000}")
# A path of this site. Browsers read "//host" and "/\\host" as another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@routes.get("/login")
async def login_page(site: Site, request: Request) -> Response:
    with suppress(TokenError, NotAllowedError):
        user = await User.of(site, request)
        return user.redirect(user.home)
    ended = cookies.read(request, cookies.SESSION)
    return await _form(site, request, "your session has ended. Sign in again." if ended else "")


@routes.post("/login")
async def sign_in(site: Site, request: Request) -> Response:
    before = cookies.read(request, cookies.BEFORE_SIGN_IN)
    async with forms.posted_form(request, before, site.config.limits) as form:
        token = forms.text(form, "token")
    if not _TOKEN.fullmatch(token):
        return await _wrong_token(site, request)
    try:
        session = await site.api.ask(token, Client.sign_in)
    except (TokenError, LimitError):
        # The API limits only wrong tokens here, and sees all the site's users as one address.
        return await _wrong_token(site, request)
    except NotAllowedError as error:
        return await _form(site, request, str(error), HTTPStatus.FORBIDDEN)
    wanted = request.query_params.get("next", "")
    to = wanted if _OWN_PATH.fullmatch(wanted) else "/team"
    response = RedirectResponse(to, HTTPStatus.SEE_OTHER)
    age_s = round((session.expires_at - utc_now()).total_seconds())
    cookies.write(request, response, cookies.SESSION, session.credential, age_s)
    return response


@routes.post("/logout")
async def sign_out(site: Site, request: Request) -> Response:
    credential = cookies.read(request, cookies.SESSION)
    response = RedirectResponse("/login", HTTPStatus.SEE_OTHER)
    if credential:
        async with forms.posted_form(request, credential, site.config.limits):
            with suppress(TokenError, NotAllowedError):
                await site.api.ask(credential, Client.sign_out)
        cookies.write(request, response, cookies.SESSION, "", 0)
    return response


async def _wrong_token(site: Site, request: Request) -> Response:
    """Only wrong tokens are throttled, so nobody can lock out a class that shares an address."""
    try:
        site.failed_logins.count(address_of(request.scope["client"]))
    except LimitError as error:
        return await _form(site, request, str(error), HTTPStatus.TOO_MANY_REQUESTS)
    problem = (
        "this arena doesn't know that token. Copy it again, or ask the organiser for a new one."
    )
    return await _form(site, request, problem, HTTPStatus.FORBIDDEN)


async def _form(
    site: Site, request: Request, problem: str, status: HTTPStatus = HTTPStatus.OK
) -> Response:
    before = cookies.read(request, cookies.BEFORE_SIGN_IN) or secrets.token_hex(24)
    response = await site.page(
        request, "login.html", csrf=cookies.csrf_token(before), problem=problem, signed_in=False
    )
    response.status_code = status
    response.headers.update(PRIVATE_HEADERS)
    cookies.write(request, response, cookies.BEFORE_SIGN_IN, before, None)
    if request.method == "GET" and problem:
        cookies.write(request, response, cookies.SESSION, "", 0)
    return response
