"""Which server a client talks to, as whom, and how."""

import ipaddress
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import grpc
import platformdirs

from arena.errors import (
    FROM_ARENA,
    ArenaError,
    InvalidError,
    TokenError,
    TooSlowError,
    UnavailableError,
    error_for,
)
from arena.files import PEM_BYTES, TOKEN_BYTES, read_bytes, replacing

DEFAULT_PORT = 50051

_APP = "scopone-arena"
_ADDRESS = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?")
_OPTIONS = (
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    # Without this one, a frozen link goes unnoticed in spite of the keepalive.
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    # Closes an idle channel before the server does, which gRPC would report on stderr.
    ("grpc.client_idle_timeout_ms", 60_000),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1_000),
    ("grpc.max_receive_message_length", 64 * 2**20),
    # Otherwise a new channel inherits another's failure, and its wait before trying again.
    ("grpc.use_local_subchannel_pool", 1),
)


@dataclass(frozen=True)
class Endpoint:
    """A server's `host:port` and the credentials for it. An empty token is a spectator's."""

    address: str
    token: str = field(default="", repr=False)
    tls: bool = False
    ca: Path | None = None

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        """What each call must carry."""
        return (("authorization", f"Bearer {self.token}"),) if self.token else ()

    def channel(self) -> grpc.Channel:
        if self.tls:
            return grpc.secure_channel(self._target, self._credentials(), self._options)
        return grpc.insecure_channel(self._target, self._options)

    def aio_channel(self) -> grpc.aio.Channel:
        if self.tls:
            return grpc.aio.secure_channel(self._target, self._credentials(), self._options)
        return grpc.aio.insecure_channel(self._target, self._options)

    def error(self, failure: grpc.RpcError) -> ArenaError:
        """The `ArenaError` for a failed call, with the server's own message if it gave one."""
        status, details = failure.code().name, failure.details() or ""
        if FROM_ARENA in list[object](failure.trailing_metadata() or ()):
            return error_for(status, details)
        # gRPC has one code for every failure to connect, and gives the cause only as text.
        if status == "UNAVAILABLE" and "failed to connect" in details.lower():
            return UnavailableError(f"can't reach {self.address}: {self._diagnosis(details)}")
        if status == "UNAVAILABLE" and re.search("resolv|dns|lookup", details, re.IGNORECASE):
            return UnavailableError(f"can't reach {self.address}: no such host. Check --server.")
        # These may also come from a 0.1 server, which doesn't mark its errors.
        cause = details.rstrip(".") or status
        if status in ("UNAVAILABLE", "CANCELLED"):
            return UnavailableError(f"lost the connection to {self.address} ({cause}). Try again.")
        if status == "DEADLINE_EXCEEDED":
            return TooSlowError(f"{self.address} didn't answer in time ({cause}). Try again.")
        if status == "UNIMPLEMENTED":
            return ArenaError(
                f"{self.address} doesn't know this call: it is an older arena, or none. "
                "Check --server."
            )
        return error_for(status, details or f"{self.address} answered {status}.")

    def _diagnosis(self, details: str) -> str:
        def mentions(pattern: str) -> bool:
            return bool(re.search(pattern, details, re.IGNORECASE))

        if mentions("refused"):
            return "nothing is listening there. Start `arena serve`, or check --server."
        if self.tls and mentions("peer name|hostname|not in peer cert"):
            return "its certificate is for another host name. Use that name in --server."
        if self.tls and mentions("certificate"):
            return "its certificate isn't trusted. Give the one that signed it with --ca FILE."
        if self.tls and mentions("ssl|tls|handshake|closed|reset"):
            return "the TLS handshake failed. If the server has no TLS, use --no-tls."
        if mentions("http/?1"):
            return "that is a web server. Give the arena's gRPC port in --server."
        if mentions("closed|reset|end of|broken pipe"):
            return "it hung up. If the server uses TLS, add --tls; if not, it may be full."
        return "no answer. Check --server and the network."

    @property
    def _target(self) -> str:
        # The scheme keeps a host called "unix" or "dns" from being read as one.
        return f"dns:///{self.address}"

    @property
    def _options(self) -> tuple[tuple[str, int], ...]:
        return (*_OPTIONS, ("grpc.enable_http_proxy", int(not _is_loopback(self.address))))

    def _credentials(self) -> grpc.ChannelCredentials:
        if self.ca is None:
            return grpc.ssl_channel_credentials()
        try:
            certificates = read_bytes(self.ca, PEM_BYTES)
        except OSError as error:
            raise InvalidError(f"can't read the CA file {self.ca}: {error.strerror}.") from None
        if b"-----BEGIN CERTIFICATE-----" not in certificates:
            raise InvalidError(f"{self.ca} holds no certificate. Give --ca a PEM file.")
        return grpc.ssl_channel_credentials(certificates)


def default_data_dir() -> Path:
    """Where a server on this machine keeps its data, unless told otherwise."""
    return Path(os.environ.get("ARENA_DATA") or platformdirs.user_data_dir(_APP, appauthor=False))


def login_path() -> Path:
    """The file that `arena login` writes."""
    folder = os.environ.get("ARENA_CONFIG") or platformdirs.user_config_dir(_APP, appauthor=False)
    return Path(folder) / "login.json"


def find_endpoint(
    server: str | None = None,
    token: str | None = None,
    tls: bool | None = None,
    ca: str | os.PathLike[str] | None = None,
) -> Endpoint:
    """Takes each part from its argument, else the environment, the login or a local server.

    A saved token goes only to the server that it was saved for. A CA file implies TLS.
    """
    server = server or os.environ.get("ARENA_SERVER")
    known = _known_endpoint(_address(server) if server else None)
    if token is None:
        token = os.environ.get("ARENA_TOKEN") or known.token
    if tls is None:
        tls = _environment_flag("ARENA_TLS")
    ca = ca or os.environ.get("ARENA_CA")
    if tls is None:
        tls = bool(ca) or known.tls
    # A certificate names a host, so TLS needs the address as it was given.
    address = _address(server) if server and tls else known.address
    return Endpoint(address, _token(token), tls, Path(ca) if ca else known.ca)


def local_endpoint(data: Path) -> Endpoint | None:
    """The organiser's endpoint for the server that is running on this data folder, if one is."""
    found = _read_endpoint(data / "server.json", "Delete it, and start the server again.")
    if found is None:
        return None
    try:
        token = read_bytes(data / "organiser.token", TOKEN_BYTES).decode("utf-8-sig").strip()
    except (FileNotFoundError, PermissionError):
        token = ""
    return Endpoint(found.address, token, found.tls, found.ca)


def save_login(endpoint: Endpoint) -> Path:
    """Makes `endpoint` this user's default, in a file that nobody else can read."""
    path = login_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    ca = str(endpoint.ca.absolute()) if endpoint.ca else None
    saved = {"address": endpoint.address, "token": endpoint.token, "tls": endpoint.tls, "ca": ca}
    with replacing(path, private=True) as file:
        file.write(json.dumps(saved, indent=2).encode() + b"\n")
    return path


def _known_endpoint(address: str | None) -> Endpoint:
    def fits(known: Endpoint) -> bool:
        return address is None or _numeric(known.address) == _numeric(address)

    if (saved := _read_endpoint(login_path(), "Run `arena logout`.")) and fits(saved):
        return saved
    if (local := local_endpoint(default_data_dir())) and fits(local):
        return local
    return Endpoint(address or f"127.0.0.1:{DEFAULT_PORT}")


def _read_endpoint(path: Path, fix: str) -> Endpoint | None:
    try:
        saved = json.loads(read_bytes(path, TOKEN_BYTES))
        ca = Path(saved["ca"]) if saved.get("ca") else None
        return Endpoint(_address(saved["address"]), saved.get("token", ""), saved["tls"], ca)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InvalidError(f"{path} is damaged. {fix}") from None


def _address(server: str) -> str:
    match = _ADDRESS.fullmatch(server.strip().lower())
    port = int(match["port"] or DEFAULT_PORT) if match else 0
    if not match or not 0 < port < 2**16:
        raise InvalidError(
            f"{server!r} is not a server's address. Write host:port, such as "
            f"127.0.0.1:{DEFAULT_PORT}, and add --tls if it uses TLS."
        )
    return f"{match['host']}:{port}"


def _numeric(address: str) -> str:
    return re.sub("^localhost:", "127.0.0.1:", address)


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(_numeric(address).rpartition(":")[0].strip("[]")).is_loopback
    except ValueError:
        return False


def _token(token: str) -> str:
    token = token.strip()
    if not re.fullmatch("[!-~]*", token):
        raise TokenError("the token has a space or a character that no token has. Copy it again.")
    return token


def _environment_flag(name: str) -> bool | None:
    value = os.environ.get(name, "").strip().lower()
    if value in ("1", "true", "yes", "on"):
        return True
    if value in ("0", "false", "no", "off"):
        return False
    if value:
        raise InvalidError(f"{name} must be 1 or 0, not {value!r}.")
    return None
