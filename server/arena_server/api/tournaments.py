"""TournamentService."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from arena.messages import from_message, optional, to_message
from arena.settings import FIELDS, SWITCHES, check_key
from arena.v1 import tournaments_pb2 as pb
from arena.values import ClockChoice, Format, Settings
from arena_server.api.calls import ANYONE, OWNERS, STAFF, TEAMS, Call, Service
from arena_server.results import overview, responses
from arena_server.store import privacy, tournaments
from arena_server.tournaments import edits, entries, lifecycle, practice, repairs, replays
from arena_server.tournaments.team_clocks import with_clock

service = Service(pb.DESCRIPTOR.services_by_name["TournamentService"])

# Clients up to 0.1.1 name no formats, and fail on a whole page if it holds any but these.
_FIRST_FORMATS = (Format.SWISS, Format.ROUND_ROBIN)


@service.open_to(STAFF)
async def create_tournament(
    call: Call, request: pb.CreateTournamentRequest
) -> pb.CreateTournamentResponse:
    services, settings = call.services, from_message(Settings, request.settings)
    await services.uploads.check_clock(settings.clock)
    tournament = await services.change_tournament(
        lifecycle.create, request.name, settings, request.invite, services.limits, call.by
    )
    return to_message(pb.CreateTournamentResponse, tournament=tournament)


@service.open_to(STAFF)
async def edit_tournament(
    call: Call, request: pb.EditTournamentRequest
) -> pb.EditTournamentResponse:
    services, settings = call.services, from_message(Settings, request.settings)
    for name in request.fields:
        check_key(name, FIELDS + SWITCHES)
    changes = {n: getattr(settings.rules if n in SWITCHES else settings, n) for n in request.fields}
    await services.uploads.check_clock(settings.clock)
    edit = request.tournament, changes, request.invite, request.reason
    tournament = await services.change_tournament(edits.edit, *edit, services.limits, call.by)
    return to_message(pb.EditTournamentResponse, tournament=tournament)


@service.open_to(ANYONE)
async def get_tournament(call: Call, request: pb.GetTournamentRequest) -> pb.GetTournamentResponse:
    found, rows = await call.reader.read(responses.find_with_size, request.tournament)
    holdups = call.services.updates.holdups
    data = await call.reader.read_rows(rows, responses.details, found, holdups)
    return pb.GetTournamentResponse.FromString(data)


@service.open_to(ANYONE)
async def list_tournaments(
    call: Call, request: pb.ListTournamentsRequest
) -> pb.ListTournamentsResponse:
    practice, size, token = request.practice, optional(request, "page_size"), request.page_token
    rows = await call.reader.read(overview.page_rows, practice, size)
    formats = [each for each in Format if each in (request.formats or _FIRST_FORMATS)]
    holdups = call.services.updates.holdups
    data = await call.reader.read_rows(
        rows, responses.tournament_page, practice, size, token, formats, holdups
    )
    return pb.ListTournamentsResponse.FromString(data)


@service.open_to(ANYONE)
async def watch_tournament(
    call: Call, request: pb.WatchTournamentRequest
) -> AsyncGenerator[pb.WatchTournamentResponse]:
    row = await call.reader.read(tournaments.find, request.tournament)
    async with aclosing(call.services.updates.watch(row.id)) as updates:
        async for tournament in updates:
            yield to_message(pb.WatchTournamentResponse, tournament=tournament)


@service.open_to(TEAMS)
async def enter_bots(call: Call, request: pb.EnterBotsRequest) -> pb.EnterBotsResponse:
    entry = request.tournament, request.bots, call.caller
    already_in = await call.reader.read(entries.already_in, *entry)
    tournament = await call.services.change_tournament(entries.enter, *entry, call.services.limits)
    return to_message(pb.EnterBotsResponse, tournament=tournament, already_in=already_in)


@service.open_to(TEAMS)
async def withdraw_bot(call: Call, request: pb.WithdrawBotRequest) -> pb.WithdrawBotResponse:
    withdraw = privacy.seen_by(call.caller, entries.withdraw)
    tournament = await call.services.change_tournament(
        withdraw, request.tournament, request.bot, request.reason, call.caller
    )
    return to_message(pb.WithdrawBotResponse, tournament=tournament)


@service.open_to(STAFF)
async def invite_teams(call: Call, request: pb.InviteTeamsRequest) -> pb.InviteTeamsResponse:
    tournament = await call.services.change_tournament(
        entries.invite, request.tournament, request.teams, call.by
    )
    return to_message(pb.InviteTeamsResponse, tournament=tournament)


@service.open_to(STAFF)
async def start_tournament(
    call: Call, request: pb.StartTournamentRequest
) -> pb.StartTournamentResponse:
    services = call.services
    tournament = await services.change_tournament(
        lifecycle.start, request.tournament, services.remote_bots.online(), services.limits
    )
    return to_message(pb.StartTournamentResponse, tournament=tournament)


@service.open_to(STAFF)
async def pause_tournament(
    call: Call, request: pb.PauseTournamentRequest
) -> pb.PauseTournamentResponse:
    tournament = await call.services.change_tournament(
        repairs.pause, request.tournament, request.reason, call.by
    )
    return to_message(pb.PauseTournamentResponse, tournament=tournament)


@service.open_to(STAFF)
async def resume_tournament(
    call: Call, request: pb.ResumeTournamentRequest
) -> pb.ResumeTournamentResponse:
    tournament = await call.services.change_tournament(
        repairs.resume, request.tournament, request.reason, call.by
    )
    return to_message(pb.ResumeTournamentResponse, tournament=tournament)


@service.open_to(STAFF)
async def cancel_tournament(
    call: Call, request: pb.CancelTournamentRequest
) -> pb.CancelTournamentResponse:
    tournament = await call.services.change_tournament(
        repairs.cancel, request.tournament, request.reason, call.services.limits, call.by
    )
    return to_message(pb.CancelTournamentResponse, tournament=tournament)


@service.open_to(STAFF)
async def finish_tournament(
    call: Call, request: pb.FinishTournamentRequest
) -> pb.FinishTournamentResponse:
    tournament = await call.services.change_tournament(
        repairs.finish, request.tournament, request.reason, call.by
    )
    return to_message(pb.FinishTournamentResponse, tournament=tournament)


@service.open_to(STAFF)
async def disqualify_bot(call: Call, request: pb.DisqualifyBotRequest) -> pb.DisqualifyBotResponse:
    services, caller = call.services, call.caller
    tournament = await services.change_tournament(
        repairs.disqualify, request.tournament, request.bot, request.reason, caller, services.limits
    )
    return to_message(pb.DisqualifyBotResponse, tournament=tournament)


@service.open_to(STAFF)
async def replay_round(call: Call, request: pb.ReplayRoundRequest) -> pb.ReplayRoundResponse:
    tournament = await call.services.change_tournament(
        replays.replay_round, request.tournament, request.reason, call.services.limits, call.by
    )
    return to_message(pb.ReplayRoundResponse, tournament=tournament)


@service.open_to(STAFF)
async def replay_pairing(call: Call, request: pb.ReplayPairingRequest) -> pb.ReplayPairingResponse:
    services, replay = call.services, (request.tournament, request.pairing, request.reason)
    replayed = await services.store.write(replays.replay_pairing, *replay, services.limits, call.by)
    services.directors.restart_pairing(*replayed)
    tournament = await services.store.read(overview.describe_by_id, replayed.tournament_id)
    return to_message(pb.ReplayPairingResponse, tournament=tournament)


@service.open_to(OWNERS)
async def challenge(call: Call, request: pb.ChallengeRequest) -> pb.ChallengeResponse:
    services = call.services
    chosen = pb.Settings(boards=optional(request, "boards"), rules=optional(request, "rules"))
    settings = with_clock(from_message(Settings, chosen), from_message(ClockChoice, request.clock))
    await services.uploads.check_clock(settings.clock)
    tournament = await services.change_tournament(
        practice.challenge,
        (request.bot, request.opponent),
        settings,
        call.caller,
        services.remote_bots.online(),
        services.limits,
        private=request.private or services.private_practice,
    )
    return to_message(pb.ChallengeResponse, tournament=tournament)
