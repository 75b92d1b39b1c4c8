"""The site's port: uvicorn on the server's own event loop."""

import asyncio
import ipaddress
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from arena_core.base.phrases import host_and_port
from arena_server.base.config import Config
from arena_server.base.ports import bind
from arena_server.services import Services
from arena_server.web.app import build_app
from arena_server.web.connection import connection_class

_STOP_GRACE_S = 2


class _EmbeddedServer(uvicorn.Server):
    """A uvicorn that installs no signal handlers, and waits for no spectator when it stops."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


@asynccontextmanager
async def listening(
    config: Config, services: Services, grpc_address: str
) -> AsyncIterator[str | None]:
    """Serves the site while it is entered, and gives its URL; None if there is to be no site."""
    if config.web_port is None:
        yield None
        return
    # Its warnings are about what strangers sent, and would let them fill the organiser's log.
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
    settings = uvicorn.Config(
        build_app(config, services, grpc_address),
        http=connection_class(config.limits),
        interface="asgi3",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=True,  # from loopback, or from the addresses in FORWARDED_ALLOW_IPS
        timeout_graceful_shutdown=_STOP_GRACE_S,
        ssl_certfile=config.tls_cert,
        ssl_keyfile=config.tls_key,
    )
    host, server = config.host.strip("[]"), _EmbeddedServer(settings)
    # uvicorn would exit the process if it failed to take the port itself.
    with bind(host, config.web_port, "--web-port") as port:
        # Connections inherit this. Without it, a body waits for its headers to be acknowledged.
        port.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = _url(host, port, tls=config.tls_cert is not None)
        serving = asyncio.create_task(server.serve([port]))
        try:
            yield url
        finally:
            server.should_exit = True
            await serving


def _url(host: str, bound: socket.socket, tls: bool) -> str:
    ip, port, *_ = bound.getsockname()
    if ipaddress.ip_address(ip).is_unspecified:
        host = "localhost"
    return f"{'https' if tls else 'http'}://{host_and_port(host, port)}"
