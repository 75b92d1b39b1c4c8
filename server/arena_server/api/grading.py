"""GradingService."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from datetime import datetime

from arena.messages import from_message, optional, to_message
from arena.v1 import grading_pb2 as pb
from arena.values import Settings
from arena_server.api.calls import STAFF, Call, Service
from arena_server.results import grades
from arena_server.tournaments import grading

service = Service(pb.DESCRIPTOR.services_by_name["GradingService"])


@dataclass(frozen=True)
class _SubmissionsQuery:
    as_of: datetime | None


@service.open_to(STAFF)
async def start_grading(call: Call, request: pb.StartGradingRequest) -> pb.StartGradingResponse:
    services, settings = call.services, from_message(Settings, request.settings)
    await services.uploads.check_clock(settings.clock)
    tournament = await services.change_tournament(
        grading.start, optional(request, "name"), settings, call.caller, services.limits
    )
    return to_message(pb.StartGradingResponse, tournament=tournament)


@service.open_to(STAFF)
async def get_grading(call: Call, request: pb.GetGradingRequest) -> pb.GetGradingResponse:
    found = await call.services.store.read_unfiltered(grades.progress, request.tournament)
    return to_message(pb.GetGradingResponse, tournament=call.services.updates.with_trouble(found))


@service.open_to(STAFF)
async def list_grades(
    call: Call, request: pb.ListGradesRequest
) -> AsyncGenerator[pb.ListGradesResponse]:
    for grade in await call.services.store.read(grades.listed, request.tournament):
        yield to_message(pb.ListGradesResponse, grade=grade)


@service.open_to(STAFF)
async def list_submissions(
    call: Call, request: pb.ListSubmissionsRequest
) -> AsyncGenerator[pb.ListSubmissionsResponse]:
    as_of = from_message(_SubmissionsQuery, request).as_of
    for submission in await call.services.store.read(grading.submissions, as_of):
        yield to_message(pb.ListSubmissionsResponse, submission=submission)
