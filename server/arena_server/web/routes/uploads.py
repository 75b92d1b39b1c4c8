"""Uploading a bot, and watching a version's build and trial."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.client import Client
from arena.errors import ArenaError, InvalidError
from arena.values import Version
from arena_server.web import live, urls
from arena_server.web.forms import text
from arena_server.web.routing import BOT, Routes
from arena_server.web.site import Site
from arena_server.web.users import User

routes = Routes()

_VERSION = BOT + "/versions/{version}"
_POLL_S = 1


@routes.post("/team/upload")
async def upload(site: Site, request: Request) -> Response:
    user = await User.of(site, request)

    def send(client: Client) -> tuple[Version, tuple[str, ...]]:
        file = form.get("file")
        if not (isinstance(file, UploadFile) and file.filename):
            raise InvalidError("choose a file to upload.")
        name, tournament = text(form, "name"), text(form, "tournament") or None
        return client.upload(file.file, name=name, file_name=file.filename, tournament=tournament)

    with _upload_slot(user):
        async with user.form(with_file=True) as form:
            try:
                version, left_out = await user.ask(send)
            except ArenaError as error:
                return user.refused(error)
    return user.redirect(urls.version(version), "\n".join(f"Left out: {each}" for each in left_out))


@routes.get(_VERSION)
async def version_page(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    return await user.page("version.html", **await _progress(user))


@routes.get(_VERSION + "/events")
async def version_events(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    version = (await _progress(user))["version"]
    source = partial(user.page_events, "version_progress.html", partial(_progress, user), _POLL_S)
    return live.stream(site, (user.credential, str(version)), source)


async def _progress(user: User) -> dict[str, Any]:
    name = f"{urls.path_bot(user.request)}@{urls.path_number(user.request, 'version')}"
    version = await user.ask(lambda client: next(client.watch_version(name)))
    spoken = f"Version {version.number}: {version.state}"
    return {"version": version, "spoken": spoken, "settled": version.state.settled}


@contextmanager
def _upload_slot(user: User) -> Iterator[None]:
    """The API counts an upload only once the site has all of it on disk."""
    arriving, most = user.site.uploads_arriving, user.site.config.limits.uploads_at_once
    if arriving[user.caller] >= most:
        problem = f"{most} uploads are on their way, the limit uploads_at_once."
        raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, problem)
    arriving[user.caller] += 1
    try:
        yield
    finally:
        arriving[user.caller] -= 1
