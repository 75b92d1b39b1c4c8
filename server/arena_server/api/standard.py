"""gRPC's standard services, health and reflection, under the same limits as the arena's own."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Collection
from typing import Any

from google.protobuf import descriptor_pool
from grpc_health.v1 import health_pb2
from grpc_health.v1.health import SERVICE_NAME
from grpc_reflection.v1alpha import reflection, reflection_pb2

from arena.errors import NotFoundError
from arena_core.base.names import quoted
from arena_server.api.calls import ANYONE, Call, Service, parsed

_Health = health_pb2.HealthCheckResponse
_Question = reflection_pb2.ServerReflectionRequest


def describing(own: Collection[Service]) -> list[Service]:
    find = descriptor_pool.Default().FindServiceByName
    health, mirror = Service(find(SERVICE_NAME)), Service(find(reflection.SERVICE_NAME))
    names = [service.name for service in (*own, health, mirror)]
    answerer: Any = reflection.aio.ReflectionServicer(names)  # its stub hides that it yields
    known = {"", *names}

    @health.open_to(ANYONE)
    async def check(call: Call, request: health_pb2.HealthCheckRequest) -> _Health:
        if request.service not in known:
            raise NotFoundError(f"there is no service {quoted(request.service)}.")
        return _Health(status=_Health.SERVING)

    @health.open_to(ANYONE)
    async def watch(call: Call, request: health_pb2.HealthCheckRequest) -> AsyncGenerator[_Health]:
        yield _Health(status="SERVING" if request.service in known else "SERVICE_UNKNOWN")
        await asyncio.Event().wait()  # that holds for as long as the server is there

    @mirror.open_to(ANYONE)
    async def server_reflection_info(call: Call) -> None:
        async for answer in answerer.ServerReflectionInfo(_questions(call), call.context):
            await call.write(answer)

    return [health, mirror]


async def _questions(call: Call) -> AsyncIterator[_Question]:
    while (data := await call.read()) is not None:
        call.count()
        yield parsed(_Question, data)
