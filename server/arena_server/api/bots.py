"""BotService."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from arena.errors import InvalidError, LimitError, NotFoundError
from arena.messages import from_message, optional, to_message
from arena.v1 import bots_pb2 as pb
from arena_server.api.calls import ANYONE, OWNERS, TEAMS, Call, Service, parsed
from arena_server.store import bots, outputs, privacy, versions
from arena_server.uploads.receiver import UploadHeader

service = Service(pb.DESCRIPTOR.services_by_name["BotService"])

_PIECE_BYTES = 1024


@service.open_to(ANYONE)
async def list_bots(call: Call, request: pb.ListBotsRequest) -> pb.ListBotsResponse:
    team, online = optional(request, "team"), call.services.remote_bots.online()
    return await call.reader.read(
        lambda session: to_message(pb.ListBotsResponse, bots=bots.listed(session, team, online))
    )


@service.open_to(ANYONE)
async def get_hosting(call: Call, request: pb.GetHostingRequest) -> pb.GetHostingResponse:
    services = call.services
    hosting = services.recent_hosting.get if call.client else services.uploads.hosting
    return to_message(pb.GetHostingResponse, **vars(await hosting()))


@service.open_to(OWNERS)
async def submit_bot(call: Call) -> None:
    async def read() -> pb.SubmitBotRequest | None:
        data = await call.read()
        return None if data is None else parsed(pb.SubmitBotRequest, data)

    async def chunks(message: pb.SubmitBotRequest | None) -> AsyncIterator[bytes]:
        while message is not None:
            if len(message.data) < _PIECE_BYTES:
                try:
                    call.count()  # or a flood of tiny pieces could keep the server busy for nothing
                except LimitError as error:
                    raise LimitError(f"{error} A piece under 1 KiB counts as a call.") from None
            yield message.data
            message = await read()

    if (first := await read()) is None:
        raise InvalidError("an upload's first message must say what is coming.")
    upload = from_message(UploadHeader, first)
    version, left_out = await call.services.uploads.receive(upload, chunks(first), call.caller)
    call.services.directors.bots_changed()  # files that passed before need no trial
    await call.write(to_message(pb.SubmitBotResponse, version=version, left_out=left_out))


@service.open_to(TEAMS)
async def watch_version(
    call: Call, request: pb.WatchVersionRequest
) -> AsyncGenerator[pb.WatchVersionResponse]:
    _, row = await call.services.store.read(versions.find, request.version, call.caller)
    async with aclosing(call.services.trials.watch(row.id)) as updates:
        async for version in updates:
            yield to_message(pb.WatchVersionResponse, version=version)


@service.open_to(TEAMS)
async def list_versions(call: Call, request: pb.ListVersionsRequest) -> pb.ListVersionsResponse:
    listed = await call.services.store.read(versions.listed, request.bot, call.caller)
    return to_message(pb.ListVersionsResponse, versions=listed)


@service.open_to(TEAMS)
async def get_version_history(
    call: Call, request: pb.GetVersionHistoryRequest
) -> pb.GetVersionHistoryResponse:
    choices = await call.services.store.read(versions.history, request.bot, call.caller)
    return to_message(pb.GetVersionHistoryResponse, choices=choices)


@service.open_to(TEAMS)
async def download_version(
    call: Call, request: pb.DownloadVersionRequest
) -> AsyncGenerator[pb.DownloadVersionResponse]:
    bot, row = await call.services.store.read(versions.find, request.version, call.caller)
    if not row.sha256:
        raise NotFoundError(f"the files of {bot.name}@{row.number} were deleted by the organiser.")
    yield to_message(pb.DownloadVersionResponse, version=versions.describe(bot, row))
    async for data in call.services.bundles.chunks(row.sha256):
        yield pb.DownloadVersionResponse(data=data)


@service.open_to(OWNERS)
async def use_version(call: Call, request: pb.UseVersionRequest) -> pb.UseVersionResponse:
    version = await call.services.store.write(versions.use, request.version, call.caller)
    call.services.directors.bots_changed()
    return to_message(pb.UseVersionResponse, version=version)


@service.open_to(TEAMS)
async def download_output(
    call: Call, request: pb.DownloadOutputRequest
) -> AsyncGenerator[pb.DownloadOutputResponse]:
    store, round = call.services.store, optional(request, "round")
    keys = privacy.seen_by(call.caller, outputs.keys)
    for key in await store.read(keys, request.bot, request.tournament, round, call.caller):
        if output := await store.read(outputs.read, key):
            yield to_message(pb.DownloadOutputResponse, output=output)
