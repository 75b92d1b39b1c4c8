"""ResultService."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict, replace

from arena.messages import from_message, optional, to_message
from arena.v1 import results_pb2 as pb
from arena.values import Pool
from arena_core.match_log.lines import LogSelection
from arena_core.match_log.signing import fingerprint
from arena_server.api.calls import ANYONE, STAFF, Call, Service
from arena_server.results import responses
from arena_server.results.export import export
from arena_server.store import bots
from arena_server.tournaments import reveals
from scopone import Rules

service = Service(pb.DESCRIPTOR.services_by_name["ResultService"])


@service.open_to(ANYONE)
async def get_standings(call: Call, request: pb.GetStandingsRequest) -> pb.GetStandingsResponse:
    data = await call.services.standings.get(call.reader, request.tournament)
    return pb.GetStandingsResponse.FromString(data)


@service.open_to(ANYONE)
async def list_pairings(call: Call, request: pb.ListPairingsRequest) -> pb.ListPairingsResponse:
    found, rows = await call.reader.read(responses.find_with_size, request.tournament)
    data = await call.reader.read_rows(rows, responses.pairings, found, optional(request, "round"))
    return pb.ListPairingsResponse.FromString(data)


@service.open_to(ANYONE)
async def get_bracket(call: Call, request: pb.GetBracketRequest) -> pb.GetBracketResponse:
    found, rows = await call.reader.read(responses.find_with_size, request.tournament)
    data = await call.reader.read_rows(rows, responses.ties, found)
    return pb.GetBracketResponse.FromString(data)


@service.open_to(STAFF)
async def get_embargo(call: Call, request: pb.GetEmbargoRequest) -> pb.GetEmbargoResponse:
    embargo = await call.services.store.read_unfiltered(reveals.describe, request.tournament)
    return to_message(pb.GetEmbargoResponse, **vars(embargo))


@service.open_to(STAFF)
async def reveal_ties(call: Call, request: pb.RevealTiesRequest) -> pb.RevealTiesResponse:
    services = call.services
    found, ties = await services.store.write(reveals.reveal, request.tournament, request.rest)
    services.directors.changed(found)
    return to_message(pb.RevealTiesResponse, ties=ties)


@service.open_to(ANYONE)
async def list_ratings(call: Call, request: pb.ListRatingsRequest) -> pb.ListRatingsResponse:
    pool = from_message(Pool, request.pool) if request.HasField("pool") else None
    if pool is not None:
        partner = pool.partner and await call.reader.read(bots.find_partner, pool.partner)
        pool = replace(pool, rules=pool.rules or Rules(), partner=partner or None)
    anchor = bots.in_full(request.anchor, call.caller) if request.HasField("anchor") else None
    listed = await call.services.ratings.listed(call.reader, pool, anchor, request.current)
    return await call.reader.read(lambda _: to_message(pb.ListRatingsResponse, **vars(listed)))


@service.open_to(ANYONE)
async def get_rating_history(
    call: Call, request: pb.GetRatingHistoryRequest
) -> pb.GetRatingHistoryResponse:
    bot = bots.in_full(request.bot, call.caller)
    rows = await call.reader.read(responses.history_rows, bot)
    data = await call.reader.read_rows(rows, responses.history, bot)
    return pb.GetRatingHistoryResponse.FromString(data)


@service.open_to(ANYONE)
async def download_log(
    call: Call, request: pb.DownloadLogRequest
) -> AsyncGenerator[pb.DownloadLogResponse]:
    bot = bots.in_full(request.bot, call.caller) if request.HasField("bot") else None
    selection = LogSelection(bot, optional(request, "match_id"), optional(request, "round"))
    key = call.services.signing_key if request.signed else None
    log = export(call.reader, key, optional(request, "tournament"), selection)
    async with aclosing(log) as chunks:
        async for chunk in chunks:
            yield pb.DownloadLogResponse(**asdict(chunk))


@service.open_to(ANYONE)
async def get_signing_key(call: Call, request: pb.GetSigningKeyRequest) -> pb.GetSigningKeyResponse:
    return pb.GetSigningKeyResponse(key=fingerprint(call.services.signing_key))
