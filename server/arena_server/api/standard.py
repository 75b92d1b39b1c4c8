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

_WATCH_S = 2
_Health = health_pb2.HealthCheckResponse
_ReflectionRequest = reflection_pb2.ServerReflectionRequest


def health_and_reflection(own: Collection[Service]) -> list[Service]:
    find = descriptor_pool.Default().FindServiceByName
    health, reflector = Service(find(SERVICE_NAME)), Service(find(reflection.SERVICE_NAME))
    names = [service.name for service in (*own, health, reflector)]
    servicer: Any = reflection.aio.ReflectionServicer(names)  # its stub hides that it yields
    known = {"", *names}

    @health.open_to(ANYONE)
    async def check(call: Call, request: health_pb2.HealthCheckRequest) -> _Health:
        if request.service not in known:
            raise NotFoundError(f"there is no service {quoted(request.service)}.")
        return _health_of(call, request.service)

    @health.open_to(ANYONE)
    async def watch(call: Call, request: health_pb2.HealthCheckRequest) -> AsyncGenerator[_Health]:
        sent, name = None, request.service
        while True:
            now = _health_of(call, name) if name in known else _Health(status="SERVICE_UNKNOWN")
            if now != sent:
                yield (sent := now)
            await asyncio.sleep(_WATCH_S)

    @reflector.open_to(ANYONE)
    async def server_reflection_info(call: Call) -> None:
        async for answer in servicer.ServerReflectionInfo(_requests(call), call.context):
            await call.write(answer)

    return [health, reflector]


def _health_of(call: Call, service: str) -> _Health:
    """A named service is up while the port is, so a proxy needn't drop bots for a helper's sake."""
    serving = service or call.services.supervisor.healthy
    return _Health(status="SERVING" if serving else "NOT_SERVING")


async def _requests(call: Call) -> AsyncIterator[_ReflectionRequest]:
    while (data := await call.read()) is not None:
        call.count()
        yield parsed(_ReflectionRequest, data)
