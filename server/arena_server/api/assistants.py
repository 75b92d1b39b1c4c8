"""AssistantService."""

from arena.messages import to_message
from arena.v1 import assistants_pb2 as pb
from arena_server.api.calls import ORGANISER, Call, Service
from arena_server.store import assistants

service = Service(pb.DESCRIPTOR.services_by_name["AssistantService"])


@service.open_to(ORGANISER)
async def create_assistant(
    call: Call, request: pb.CreateAssistantRequest
) -> pb.CreateAssistantResponse:
    services = call.services
    added = await services.store.write(assistants.add, request.name, services.limits.name_length)
    services.tokens.update_assistant(added)
    return to_message(pb.CreateAssistantResponse, assistant=added)


@service.open_to(ORGANISER)
async def list_assistants(
    call: Call, request: pb.ListAssistantsRequest
) -> pb.ListAssistantsResponse:
    rows = await call.services.store.read(assistants.rows)
    return to_message(pb.ListAssistantsResponse, assistants=map(assistants.describe, rows))


@service.open_to(ORGANISER)
async def revoke_assistant(
    call: Call, request: pb.RevokeAssistantRequest
) -> pb.RevokeAssistantResponse:
    revoked = await call.services.store.write(assistants.revoke, request.name)
    call.services.tokens.update_assistant(revoked)
    return to_message(pb.RevokeAssistantResponse, assistant=revoked)
