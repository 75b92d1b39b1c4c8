"""The site's port: uvicorn on the server's own event loop."""

import asyncio
import errno
import ipaddress
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from arena.errors import RefusedError
from arena_core.base.phrases import host_and_port
from arena_server.base.config import Config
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
    with _bound(host, config.web_port) as port:
        url = _url(host, port, tls=config.tls_cert is not None)
        serving = asyncio.create_task(server.serve([port]))
        try:
            yield url
        finally:
            server.should_exit = True
            await serving


def _bound(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        both = address[0] == "::" and socket.has_dualstack_ipv6()
        bound = socket.create_server((str(address[0]), port), family=family, dualstack_ipv6=both)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        trouble = "is in use" if error.errno == errno.EADDRINUSE else f"can't be used: {cause}"
        raise RefusedError(
            f"the site's port {port} on {host} {trouble}. Choose another --web-port."
        ) from None
    # Connections inherit this. Without it, an answer's body waits for its head to be acknowledged.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound


def _url(host: str, bound: socket.socket, tls: bool) -> str:
    ip, port, *_ = bound.getsockname()
    if ipaddress.ip_address(ip).is_unspecified:
        host = "localhost"
    return f"{'https' if tls else 'http'}://{host_and_port(host, port)}"
