"""The checks behind `arena health --temporal` and `--docker`."""

import os
from contextlib import closing

from arena.endpoint import Endpoint
from arena.errors import ArenaError, UnavailableError
from arena_cli.commands.health import check_grpc
from arena_server.cluster.temporal import TemporalAddress


def check_temporal(text: str) -> None:
    temporal = TemporalAddress.parse(text)
    try:
        check_grpc(Endpoint(temporal.address, tls=temporal.tls))
    except ArenaError:
        raise UnavailableError(
            f"Temporal at {temporal.address} doesn't answer. Start it, or check --temporal."
        ) from None


def check_docker() -> None:
    from arena_server.sandbox.docker.daemon import connect, failures_as

    with failures_as(UnavailableError), closing(connect(os.environ)) as api:
        api.ping()
