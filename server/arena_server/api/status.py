"""StatusService."""

from arena.messages import to_message
from arena.v1 import status_pb2 as pb
from arena_server.api.calls import STAFF, Call, Service

service = Service(pb.DESCRIPTOR.services_by_name["StatusService"])


@service.open_to(STAFF)
async def get_status(call: Call, request: pb.GetStatusRequest) -> pb.GetStatusResponse:
    return to_message(pb.GetStatusResponse, **vars(await call.services.status()))
