"""The connection to Temporal, for the server and its workers alike."""

import logging
import re
from dataclasses import dataclass, field
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import InvalidError, RefusedError
from arena.files import read_text

if TYPE_CHECKING:
    from temporalio.client import Client

_FILES = ("api_key_file", "ca", "cert", "key")
_PRIORITIES_SINCE = (1, 31)
_CALL_TIMEOUT = timedelta(seconds=10)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TemporalAddress:
    address: str
    namespace: str = "default"
    tls: bool = False
    credentials: dict[str, str] = field(default_factory=dict, repr=False)
    """The text of each file that the address names, by its option."""

    @staticmethod
    def parse(text: str) -> "TemporalAddress":
        """From `[tls://]HOST:PORT[/NAMESPACE][?OPTION=FILE&…]`. It reads the files."""
        if not find_spec("temporalio"):
            raise RefusedError("--temporal needs an extra: pip install 'scopone-arena[temporal]'.")
        text, _, options = text.strip().partition("?")
        address, _, namespace = text.removeprefix("tls://").partition("/")
        host, _, port = address.rpartition(":")
        if not (host and port.isascii() and port.isdigit() and 0 < int(port) < 2**16):
            raise InvalidError(f"--temporal takes HOST:PORT, such as 127.0.0.1:7233, not {text!r}.")
        tls = text.startswith("tls://")
        if options and not tls:
            raise InvalidError(f"Temporal's credentials need TLS. Write tls://{text}?…")
        return TemporalAddress(address, namespace or "default", tls, _read_credentials(options))

    async def connect(self) -> "Client":
        """Raises RuntimeError or RPCError if it can't be used."""
        from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, GetSystemInfoRequest
        from temporalio.client import Client, TLSConfig

        pem = {option: text.encode() for option, text in self.credentials.items()}
        tls = TLSConfig(
            server_root_ca_cert=pem.get("ca"),
            client_cert=pem.get("cert"),
            client_private_key=pem.get("key"),
        )
        client = await Client.connect(
            self.address,
            namespace=self.namespace,
            tls=self.tls and tls,
            api_key=self.credentials.get("api_key_file"),
        )
        service = client.workflow_service
        # A poller would find a wrong namespace only once it runs, when its worker seems to be well.
        namespace = DescribeNamespaceRequest(namespace=self.namespace)
        await service.describe_namespace(namespace, timeout=_CALL_TIMEOUT)
        info = await service.get_system_info(GetSystemInfoRequest(), timeout=_CALL_TIMEOUT)
        _warn_if_old(info.server_version)
        return client

    def trouble(self, error: Exception) -> str:
        """A failure to connect, or of a call, in a few words."""
        from temporalio.service import RPCError

        # A failure to connect has no type of its own, only a long text.
        if isinstance(error, RPCError):
            cause = error.message.rstrip(".")
        elif isinstance(error, TimeoutError):
            cause = "no answer in time"
        elif re.search("Unauthenticated|PermissionDenied", str(error)):
            cause = "the credentials were refused"
        else:
            cause = "no connection, or a certificate was refused" if self.tls else "no connection"
        return f"Temporal at {self.address} can't be used ({cause})"


def _read_credentials(options: str) -> dict[str, str]:
    found, paths = {}, dict(each.partition("=")[::2] for each in options.split("&") if each)
    if ("cert" in paths) != ("key" in paths):
        raise InvalidError("a client certificate for Temporal needs both cert and key.")
    for option, path in paths.items():
        if option not in _FILES or not path:
            known = ", ".join(f"{name}=FILE" for name in _FILES)
            raise InvalidError(f"after its ?, --temporal takes only these, joined by &: {known}.")
        text = found[option] = read_text(Path(path)).strip()
        if option == "api_key_file" and not re.fullmatch("[!-~]+", text):
            raise InvalidError(f"{path} must hold one word: Temporal's API key.")
        if option != "api_key_file" and "-----BEGIN " not in text:
            raise InvalidError(f"{path} is not a PEM file, as --temporal's {option} must be.")
    return found


def _warn_if_old(version: str) -> None:
    numbers = tuple(map(int, re.findall("[0-9]+", version)))
    if numbers and numbers < _PRIORITIES_SINCE:
        logger.warning(
            "Temporal is version %s, which ignores priorities by default: a trial can wait behind "
            "a whole round, and a tournament behind practice. Upgrade it to 1.31 or later.",
            version,
        )
