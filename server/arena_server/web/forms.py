"""Reads a posted form: within a size, from a client that keeps sending, with its CSRF token."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from arena.errors import InvalidError, NotAllowedError
from arena_core.base.limits import Limits
from arena_server.web import cookies

_FIELDS = 16


@asynccontextmanager
async def posted_form(
    request: Request, cookie_value: str, limits: Limits, *, with_file: bool = False
) -> AsyncIterator[FormData]:
    """A file in it is on disk, until the block ends."""
    _check_length(request, limits, with_file)

    async def receive() -> Message:
        try:
            message = await asyncio.wait_for(request.receive(), limits.web_patience_s)
        except TimeoutError:
            raise HTTPException(
                HTTPStatus.REQUEST_TIMEOUT,
                f"nothing came for {limits.web_patience_s:g} s, the limit web_patience_s.",
            ) from None
        if message["type"] == "http.disconnect":
            raise InvalidError("the form was cut short.")
        return message

    reading = Request(request.scope, receive)
    async with reading.form(max_files=int(with_file), max_fields=_FIELDS) as form:
        sent, expected = text(form, "csrf").encode(), cookies.csrf_token(cookie_value).encode()
        if not (cookie_value and hmac.compare_digest(sent, expected)):
            raise NotAllowedError(
                "this form is out of date or from another site, or your browser keeps no cookies. "
                "Nothing was changed. Go back, reload the page, and try again."
            )
        yield form


def text(form: FormData, field: str) -> str:
    value = form.get(field)
    return value.strip() if isinstance(value, str) else ""


def _check_length(request: Request, limits: Limits, with_file: bool) -> None:
    """The HTTP parser passes on no more than the stated length, unless the body is chunked."""
    if "content-length" not in request.headers or "transfer-encoding" in request.headers:
        raise HTTPException(HTTPStatus.LENGTH_REQUIRED, "a form needs a Content-Length.")
    most, problem = (
        limits.request_kib * 2**10,
        (f"the form is over {limits.request_kib:,} KiB, the limit request_kib."),
    )
    if with_file:
        most += limits.upload_mb * 2**20
        problem = f"the upload is over {limits.upload_mb:,} MB, the limit upload_mb."
    if int(request.headers["content-length"]) > most:
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, problem)
