"""`arena health`."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import UnavailableError
from arena_cli.commands.server_options import ServerOptions
from arena_cli.commands.server_plugin import server_part
from arena_cli.terminal.output import JsonFlag, print_json, say

if TYPE_CHECKING:
    from arena.endpoint import Endpoint

_TIMEOUT_S = 5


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

    options: ServerOptions = ctx.obj
    server = find_endpoint(options.server, "", options.tls, options.ca)
    check_grpc(server)
    found = [f"The server at {server.address} is serving."]
    if temporal:
        server_part("health", "health --temporal").check_temporal(temporal)
        found.append(f"Temporal at {temporal} is serving.")
    if docker:
        server_part("health", "health --docker").check_docker()
        found.append("Docker answers.")
    if as_json:
        print_json({"server": server.address, "temporal": temporal or None, "docker": docker})
    else:
        say("\n".join(found))


def check_grpc(endpoint: "Endpoint") -> None:
    import grpc
    from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
    from grpc_health.v1.health_pb2_grpc import HealthStub

    with endpoint.channel() as channel:
        check = HealthStub(channel).Check  # type: ignore[attr-defined]  # its type stubs lack it
        try:
            answer = check(HealthCheckRequest(), timeout=_TIMEOUT_S)
        except grpc.RpcError as failure:
            raise endpoint.error(failure) from None
    if answer.status != HealthCheckResponse.SERVING:
        raise UnavailableError(
            f"{endpoint.address} is starting, stopping, or restarting a part that failed. "
            "Try again, or see: arena status"
        )
