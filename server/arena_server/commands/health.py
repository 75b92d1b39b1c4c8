"""The checks behind `arena health --temporal` and `--docker`."""

import asyncio
import os
from contextlib import closing

from arena.errors import UnavailableError
from arena_server.cluster.temporal import TemporalAddress

_TIMEOUT_S = 15  # connecting takes several calls


def check_temporal(text: str) -> None:
    temporal = TemporalAddress.parse(text)
    from temporalio.service import RPCError  # `parse` has explained a missing extra

    try:
        asyncio.run(asyncio.wait_for(temporal.connect(), _TIMEOUT_S))
    except (RPCError, RuntimeError, TimeoutError) as error:
        raise UnavailableError(
            f"{temporal.trouble(error)}. Start it, or check --temporal."
        ) from None


def check_docker() -> None:
    from arena_server.sandbox.docker.daemon import connect, failures_as

    with failures_as(UnavailableError), closing(connect(os.environ)) as api:
        api.ping()
