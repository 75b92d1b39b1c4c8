"""The gRPC port."""

import ipaddress
import math
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import grpc

from arena.errors import InvalidError, RefusedError
from arena.files import PEM_BYTES, read_bytes
from arena_core.base.limits import Limits
from arena_core.base.phrases import host_and_port
from arena_server.api import (
    assistants,
    bots,
    grading,
    housekeeping,
    play,
    results,
    site,
    standard,
    status,
    teams,
    tournaments,
    workers,
)
from arena_server.api.throttle import Throttle
from arena_server.base.config import Config
from arena_server.base.ports import bind
from arena_server.base.tuning import descriptors
from arena_server.services import Services

SERVICES = [
    api.service
    for api in (
        play,
        teams,
        assistants,
        bots,
        grading,
        tournaments,
        results,
        site,
        housekeeping,
        status,
        workers,
    )
]

_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second server would share the port without a word
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.max_concurrent_streams", 512),
)
_IDLE_MS = 300_000
_LARGEST_OPTION = 2**31 - 1
_STOP_GRACE_S = 0.5


class GrpcListener:
    """Takes the port at once, so that a server that can't have it fails before it does anything."""

    def __init__(self, config: Config) -> None:
        host = config.host.strip("[]")
        credentials = _credentials(config)
        # Tried first, since gRPC prints its failure to bind, and then raises one with no cause.
        with bind(host, config.port, "--port") as probe:
            ip = ipaddress.ip_address(probe.getsockname()[0])
        if not (ip.is_loopback or credentials or config.insecure):
            raise RefusedError(
                f"on {host}, tokens and cards would cross the network unencrypted. "
                "Give --tls-cert and --tls-key, or accept that with --insecure."
            )
        self._server = grpc.aio.server(options=[*_OPTIONS, *_connection_limits(config.limits)])
        target = host_and_port(host, config.port)
        try:
            if credentials:
                port = self._server.add_secure_port(target, credentials)
            else:
                port = self._server.add_insecure_port(target)
        except RuntimeError:
            raise RefusedError(f"can't listen on {target}. Choose another --port.") from None
        self.address = host_and_port(host, port)
        self.local_address = host_and_port("localhost" if ip.is_unspecified else host, port)
        self._plain_on_loopback = not credentials and (ip.is_loopback or ip.is_unspecified)

    def address_for_site(self) -> str:
        """Without TLS, and on loopback: a certificate seldom names localhost. Before `serving`."""
        if self._plain_on_loopback:
            return self.local_address
        return host_and_port("127.0.0.1", self._server.add_insecure_port("127.0.0.1:0"))

    @asynccontextmanager
    async def serving(self, services: Services) -> AsyncIterator[None]:
        throttle = Throttle(services.limits)
        offered = [*SERVICES, *standard.health_and_reflection(SERVICES)]
        self._server.add_generic_rpc_handlers(
            [each.handler(services, throttle) for each in offered]
        )
        await self._server.start()
        try:
            yield
        finally:
            await self._server.stop(_STOP_GRACE_S)


def _connection_limits(limits: Limits) -> list[tuple[str, int]]:
    """Connections that do nothing must not take the descriptors that the store and seats need."""
    patience_ms = min(math.ceil(limits.patience_s * 1000), _LARGEST_OPTION)
    return [
        ("grpc.max_allowed_incoming_connections", min(limits.connections, descriptors() * 3 // 4)),
        ("grpc.server_handshake_timeout_ms", patience_ms),
        ("grpc.max_connection_idle_ms", _IDLE_MS),
    ]


def _credentials(config: Config) -> grpc.ServerCredentials | None:
    certificate, key = config.tls_cert, config.tls_key
    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise InvalidError("TLS needs both --tls-cert and --tls-key.")
    pair = (read_bytes(key, PEM_BYTES), read_bytes(certificate, PEM_BYTES))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise InvalidError(
            f"{certificate} and {key} are not a PEM certificate and its unencrypted key."
        ) from None
    return grpc.ssl_server_credentials([pair])
