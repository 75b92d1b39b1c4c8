"""HousekeepingService."""

from collections.abc import AsyncIterator
from datetime import timedelta

from arena.errors import NotAllowedError
from arena.messages import optional, to_message
from arena.v1 import housekeeping_pb2 as pb
from arena.values import Removal
from arena_core.base.phrases import file_size, local_time
from arena_server.api.calls import ORGANISER, Call, Service
from arena_server.housekeeping import deleting, renaming
from arena_server.housekeeping.remover import Remover
from arena_server.results import overview
from arena_server.store import arena_acts
from arena_server.store.models import utc_now

service = Service(pb.DESCRIPTOR.services_by_name["HousekeepingService"])

_PRUNE_AFTER_S = 30 * 86_400


@service.open_to(ORGANISER)
async def rename_team(call: Call, request: pb.RenameTeamRequest) -> pb.RenameTeamResponse:
    services = call.services
    old, team = await services.store.write(
        renaming.rename_team, request.team, request.new_name, request.reason, services.limits
    )
    services.tokens.rename_team(old, team.name)
    services.remote_bots.rename_team(old, team.name)
    services.directors.changed()
    return to_message(pb.RenameTeamResponse, team=team)


@service.open_to(ORGANISER)
async def delete_team(call: Call, request: pb.DeleteTeamRequest) -> pb.DeleteTeamResponse:
    def follow(removal: Removal) -> None:
        call.services.tokens.remove_team((removal.retired or removal.deleted)[0])
        _follow_bots(call, removal)

    removal = await _remover(call, request.dry_run).delete(
        lambda session, dry_run: deleting.delete_team(session, request.team, dry_run), follow
    )
    return to_message(pb.DeleteTeamResponse, removal=removal)


@service.open_to(ORGANISER)
async def delete_bot(call: Call, request: pb.DeleteBotRequest) -> pb.DeleteBotResponse:
    removal = await _remover(call, request.dry_run).delete(
        lambda session, dry_run: deleting.delete_bot(session, request.bot, call.caller, dry_run),
        lambda removal: _follow_bots(call, removal),
    )
    return to_message(pb.DeleteBotResponse, removal=removal)


@service.open_to(ORGANISER)
async def delete_tournament(
    call: Call, request: pb.DeleteTournamentRequest
) -> pb.DeleteTournamentResponse:
    services = call.services
    removal = await services.store.write(
        deleting.delete_tournament, request.tournament, services.limits, request.dry_run
    )
    if not request.dry_run:
        services.directors.changed()
    return to_message(pb.DeleteTournamentResponse, removal=removal)


@service.open_to(ORGANISER)
async def prune(call: Call, request: pb.PruneRequest) -> pb.PruneResponse:
    age_s = optional(request, "older_than_s")
    before = utc_now() - timedelta(seconds=_PRUNE_AFTER_S if age_s is None else age_s)
    removal = await _remover(call, request.dry_run).prune(before)
    if not request.dry_run and removal != Removal():
        freed = f"{file_size(removal.size)} from before {local_time(before, 'UTC')}"
        await call.services.store.write(arena_acts.record, "prune", freed)
    return to_message(pb.PruneResponse, removal=removal)


@service.open_to(ORGANISER)
async def list_acts(call: Call, request: pb.ListActsRequest) -> AsyncIterator[pb.ListActsResponse]:
    for row in await call.reader.read(arena_acts.rows):
        yield to_message(pb.ListActsResponse, act=overview.describe_act(row))


def _remover(call: Call, dry_run: bool) -> Remover:
    return Remover(call.services.store, call.services.bundles, call.services.host, dry_run)


def _follow_bots(call: Call, removal: Removal) -> None:
    for name in (*removal.deleted, *removal.retired):
        why = NotAllowedError(f"the organiser has deleted {name}.")
        call.services.remote_bots.remove(name, why)
    call.services.directors.changed()
