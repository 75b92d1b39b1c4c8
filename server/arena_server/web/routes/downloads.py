"""Files: logs, standings as CSV, and the wire contract."""

import io
import zipfile
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import astuple, fields
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from arena.errors import NotFoundError
from arena.values import Standing
from arena_core.base.shipped import shipped
from arena_core.base.spreadsheet import to_csv_file
from arena_core.match_log.lines import LogSelection
from arena_server.results.export import export
from arena_server.store import bots
from arena_server.web import urls
from arena_server.web.routing import BOT, MATCH, ROUND, TOURNAMENT, Routes
from arena_server.web.site import Site
from arena_server.web.streaming import LimitedStream

routes = Routes()

PROTOS = {path.name: path for path in sorted(shipped("proto/arena/v1").glob("*.proto"))}


@routes.get(urls.API + TOURNAMENT + "/log")
async def tournament_log(site: Site, request: Request) -> Response:
    row = await site.find(request)
    return _log(site, row.name, row.name, LogSelection())


@routes.get(urls.API + ROUND + "/log")
async def round_log(site: Site, request: Request) -> Response:
    row, number = await site.find(request), urls.path_number(request, "round")
    return _log(site, f"{row.name}-round-{number}", row.name, LogSelection(round=number))


@routes.get(urls.API + BOT + "/log")
async def bot_log(site: Site, request: Request) -> Response:
    bot = await site.read(bots.find, urls.path_bot(request))
    return _log(site, bot.name.replace("/", "-"), None, LogSelection(bot=bot.name))


@routes.get(urls.API + MATCH + "/log")
async def match_log(site: Site, request: Request) -> Response:
    match_id = request.path_params["match"]
    return _log(site, match_id, None, LogSelection(match_id=match_id))


@routes.get(urls.API + TOURNAMENT + "/standings.csv")
async def standings_csv(site: Site, request: Request) -> Response:
    row = await site.find(request)
    data = await site.in_thread(_csv, await site.standings(row))
    return Response(data, media_type="text/csv", headers=_saved_as(f"{row.name}-standings.csv"))


@routes.get("/proto/arena/v1/{file}")
async def proto_file(site: Site, request: Request) -> Response:
    if (path := PROTOS.get(request.path_params["file"])) is None:
        raise NotFoundError(f"there is no such file. The protocol is in: {', '.join(PROTOS)}.")
    return Response(await site.in_thread(path.read_bytes), media_type="text/plain")


@routes.get("/proto.zip")
async def proto_archive(site: Site, request: Request) -> Response:
    data = await site.in_thread(_zipped_protos)
    return Response(data, media_type="application/zip", headers=_saved_as("arena-proto.zip"))


def _log(site: Site, title: str, tournament: str | None, selection: LogSelection) -> Response:
    async def pieces() -> AsyncGenerator[bytes]:
        async with aclosing(export(site, site.signing_key, tournament, selection)) as chunks:
            async for chunk in chunks:
                yield chunk.data

    return LimitedStream(site.slots, pieces(), "application/jsonl", _saved_as(f"{title}.jsonl"))


def _csv(standings: Sequence[Standing]) -> bytes:
    headings = [field.name for field in fields(Standing)]
    return to_csv_file([headings, *map(astuple, standings)])


def _zipped_protos() -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in PROTOS.items():
            archive.write(path, f"arena/v1/{name}")
    return data.getvalue()


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
