"""What the home page tells a team to do, which depends on the server and on what is coming."""

from collections.abc import Sequence
from dataclasses import dataclass

from starlette.datastructures import URL

from arena.values import Tournament
from arena_core.base.phrases import host_and_port
from arena_core.formats.registry import is_continuous
from arena_server.base.config import Config

_HTTPS_PORT = 443
_LOOPBACK = ("127.0.0.1", "[::1]", "localhost")


@dataclass(frozen=True)
class TeamAddress:
    """Where teams reach the gRPC API."""

    address: str
    tls: bool

    @property
    def flags(self) -> list[str]:
        return ["--server", self.address, *["--tls"] * self.tls]


def team_address(config: Config, grpc_address: str, page: URL, https: bool) -> TeamAddress:
    """`page` is where the reader found the site, and `https` whether that was over TLS."""
    own_tls = config.tls_cert is not None
    if public := config.public_address:
        return TeamAddress(public, own_tls or https or public.endswith(f":{_HTTPS_PORT}"))
    own_host, _, port = grpc_address.rpartition(":")
    host = page.hostname or own_host.strip("[]")
    if https and not own_tls and own_host in _LOOPBACK:
        # Only the proxy that brought this request can reach the port.
        return TeamAddress(host_and_port(host, page.port or _HTTPS_PORT), tls=True)
    return TeamAddress(host_and_port(host, port), own_tls)


def next_to_enter(coming: Sequence[Tournament], running: Sequence[Tournament]) -> Tournament | None:
    """A running ladder, or else the soonest that needs no qualifying; one open to all if any is."""
    ladders = [t for t in running if is_continuous(t.settings)]
    taking = [t for t in (*ladders, *coming) if not (t.settings.qualify_from or t.settings.against)]
    return min(taking, key=lambda t: t.settings.invite_only, default=None)
