"""The site's process: uvicorn, on the port that the server has bound."""

import asyncio
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from arena_server.base.config import Config
from arena_server.web.app import build_app
from arena_server.web.connection import connection_class
from arena_server.web.messages import GrpcAddresses
from arena_server.web.referee_link import RefereeLink
from arena_server.web.site import Site


class _ChildServer(uvicorn.Server):
    """A uvicorn that leaves signals alone, since the server ends this process."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


async def serve(
    config: Config, port: socket.socket, grpc: GrpcAddresses, link: socket.socket
) -> None:
    """Until the server has gone."""
    referee = RefereeLink()
    site = Site(config, referee, grpc)
    # Its warnings are about what strangers sent, and would let them fill the organiser's log.
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
    settings = uvicorn.Config(
        build_app(site),
        http=connection_class(config.limits),
        interface="asgi3",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=True,  # from loopback, or from the addresses in FORWARDED_ALLOW_IPS
        ssl_certfile=config.tls_cert,
        ssl_keyfile=config.tls_key,
    )
    async with asyncio.TaskGroup() as group:
        group.create_task(_ChildServer(settings).serve([port]))
        group.create_task(site.rating_cache.run())
        await referee.run(*await asyncio.open_connection(sock=link))
        os._exit(0)  # cancelling the open requests would log a traceback for each
