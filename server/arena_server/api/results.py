"""ResultService."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict, replace

from arena.messages import from_message, optional, to_message
from arena.v1 import results_pb2 as pb
from arena.values import Pool
from arena_core.match_log.lines import LogSelection
from arena_server.api.calls import ANYONE, Call, Service
from arena_server.results import overview
from arena_server.results.export import export
from arena_server.store import bots, ratings, results, tournaments
from scopone import Rules

service = Service(pb.DESCRIPTOR.services_by_name["ResultService"])


@service.open_to(ANYONE)
async def get_standings(call: Call, request: pb.GetStandingsRequest) -> pb.GetStandingsResponse:
    standings = await call.services.store.read(
        lambda session: overview.standings(session, tournaments.find(session, request.tournament))
    )
    return to_message(pb.GetStandingsResponse, standings=standings)


@service.open_to(ANYONE)
async def list_pairings(call: Call, request: pb.ListPairingsRequest) -> pb.ListPairingsResponse:
    pairings = await call.services.store.read(
        lambda session: results.pairings(
            session, tournaments.find(session, request.tournament), optional(request, "round")
        )
    )
    return to_message(pb.ListPairingsResponse, pairings=pairings)


@service.open_to(ANYONE)
async def list_ratings(call: Call, request: pb.ListRatingsRequest) -> pb.ListRatingsResponse:
    pool = from_message(Pool, request.pool) if request.HasField("pool") else None
    if pool is not None:
        partner = pool.partner and await call.services.store.read(bots.find_partner, pool.partner)
        pool = replace(pool, rules=pool.rules or Rules(), partner=partner or None)
    listed = await call.services.ratings.listed(pool)
    return to_message(pb.ListRatingsResponse, **vars(listed))


@service.open_to(ANYONE)
async def get_rating_history(
    call: Call, request: pb.GetRatingHistoryRequest
) -> pb.GetRatingHistoryResponse:
    points = await call.services.store.read(ratings.history, bots.in_full(request.bot, call.caller))
    return to_message(pb.GetRatingHistoryResponse, points=points)


@service.open_to(ANYONE)
async def download_log(
    call: Call, request: pb.DownloadLogRequest
) -> AsyncGenerator[pb.DownloadLogResponse]:
    services = call.services
    bot = bots.in_full(request.bot, call.caller) if request.HasField("bot") else None
    selection = LogSelection(bot, optional(request, "match_id"))
    log = export(services.store, services.compute, optional(request, "tournament"), selection)
    async with aclosing(log) as chunks:
        async for chunk in chunks:
            yield pb.DownloadLogResponse(**asdict(chunk))
