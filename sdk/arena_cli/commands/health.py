"""`arena health`."""

import os
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import ArenaError, UnavailableError
from arena_server.cli.access import Access
from arena_server.cli.output import JsonFlag, print_json, say

if TYPE_CHECKING:
    from arena.endpoint import Endpoint

_PATIENCE_S = 5


def health(
    ctx: typer.Context,
    temporal: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Check this Temporal too.")
    ] = None,
    docker: Annotated[bool, typer.Option("--docker", help="Check Docker too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Exit with 0 if the server answers, and with 1 if not. Needs no token."""
    from arena.endpoint import find_endpoint

    access: Access = ctx.obj
    server = find_endpoint(access.server, "", access.tls, access.ca)
    _check_grpc(server)
    found = [f"The server at {server.address} is serving."]
    if temporal:
        _check_temporal(temporal)
        found.append(f"Temporal at {temporal} is serving.")
    if docker:
        _check_docker()
        found.append("Docker answers.")
    if as_json:
        print_json({"server": server.address, "temporal": temporal or None, "docker": docker})
    else:
        say("\n".join(found))


def _check_grpc(endpoint: "Endpoint") -> None:
    import grpc
    from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
    from grpc_health.v1.health_pb2_grpc import HealthStub

    with endpoint.channel() as channel:
        check = HealthStub(channel).Check  # type: ignore[attr-defined]  # its type stubs lack it
        try:
            answer = check(HealthCheckRequest(), timeout=_PATIENCE_S)
        except grpc.RpcError as failure:
            raise endpoint.error(failure) from None
    if answer.status != HealthCheckResponse.SERVING:
        raise UnavailableError(f"{endpoint.address} is starting or stopping. Try again.")


def _check_temporal(text: str) -> None:
    from arena.endpoint import Endpoint
    from arena_server.cluster.temporal import Temporal

    temporal = Temporal.parse(text)
    try:
        _check_grpc(Endpoint(temporal.address, tls=temporal.tls))
    except ArenaError:
        raise UnavailableError(
            f"Temporal at {temporal.address} doesn't answer. Start it, or check --temporal."
        ) from None


def _check_docker() -> None:
    from arena_server.sandbox.docker.daemon import connect, failures_as

    with failures_as(UnavailableError), closing(connect(os.environ)) as api:
        api.ping()
