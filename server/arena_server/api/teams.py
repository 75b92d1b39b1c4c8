"""TeamService."""

from arena.errors import TokenError
from arena.grades import RosterEntry
from arena.messages import from_message, to_message
from arena.v1 import teams_pb2 as pb
from arena_server.api.calls import ANYONE, ORGANISER, TEAMS, Call, Service, credential_of
from arena_server.store import teams
from arena_server.store.tokens import disabled_error
from arena_server.tournaments import repairs

service = Service(pb.DESCRIPTOR.services_by_name["TeamService"])


@service.open_to(ANYONE)
async def get_caller(call: Call, request: pb.GetCallerRequest) -> pb.GetCallerResponse:
    return to_message(pb.GetCallerResponse, caller=call.caller)


@service.open_to(TEAMS)
async def sign_in(call: Call, request: pb.SignInRequest) -> pb.SignInResponse:
    services = call.services
    session = services.tokens.sessions.begin(credential_of(call.context), services.limits.session_s)
    return to_message(pb.SignInResponse, session=session)


@service.open_to(TEAMS)
async def sign_out(call: Call, request: pb.SignOutRequest) -> pb.SignOutResponse:
    call.services.tokens.sessions.end(credential_of(call.context))
    return pb.SignOutResponse()


@service.open_to(ORGANISER)
async def create_team(call: Call, request: pb.CreateTeamRequest) -> pb.CreateTeamResponse:
    services = call.services
    team = await services.store.write(teams.add, request.name, services.limits.name_length)
    services.tokens.update(team)
    return to_message(pb.CreateTeamResponse, team=team)


@service.open_to(ORGANISER)
async def import_teams(call: Call, request: pb.ImportTeamsRequest) -> pb.ImportTeamsResponse:
    services = call.services
    entries = [from_message(RosterEntry, each) for each in request.roster]
    imported = await services.store.write(
        teams.import_roster, request.names, entries, services.limits.name_length
    )
    for team in imported:
        services.tokens.update(team)
    return to_message(pb.ImportTeamsResponse, teams=imported)


@service.open_to(ORGANISER)
async def preview_import(call: Call, request: pb.PreviewImportRequest) -> pb.PreviewImportResponse:
    services, entry = call.services, pb.PreviewImportResponse.Entry
    found = await services.store.read(teams.looked_up, request.names, services.limits.name_length)
    return pb.PreviewImportResponse(teams=[entry(name=n, is_new=row is None) for n, row in found])


@service.open_to(ANYONE)
async def list_teams(call: Call, request: pb.ListTeamsRequest) -> pb.ListTeamsResponse:
    rows = await call.reader.read(teams.ordinary)
    return to_message(pb.ListTeamsResponse, teams=map(teams.describe, rows))


@service.open_to(ORGANISER)
async def rotate_token(call: Call, request: pb.RotateTokenRequest) -> pb.RotateTokenResponse:
    services = call.services
    team = await services.store.write(repairs.rotate_token, request.team)
    services.tokens.update(team)
    why = TokenError(f"the organiser has replaced the token of {team.name}. Use the new one.")
    services.remote_bots.drop(why, team.name)
    return to_message(pb.RotateTokenResponse, team=team)


@service.open_to(ORGANISER)
async def set_team_disabled(
    call: Call, request: pb.SetTeamDisabledRequest
) -> pb.SetTeamDisabledResponse:
    services = call.services
    team = await services.store.write(
        repairs.set_team_disabled, request.team, request.disabled, request.reason
    )
    services.tokens.update(team)
    if team.disabled:
        services.remote_bots.drop(disabled_error(team.name), team.name)
    services.directors.changed()
    return to_message(pb.SetTeamDisabledResponse, team=team)
