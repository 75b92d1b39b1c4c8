"""The connection to Temporal, for the server and its workers alike."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from arena.errors import InvalidError, RefusedError

if TYPE_CHECKING:
    from temporalio.client import Client


@dataclass(frozen=True)
class TemporalAddress:
    address: str
    namespace: str = "default"
    tls: bool = False

    @staticmethod
    def parse(text: str) -> "TemporalAddress":
        """From `[tls://]HOST:PORT[/NAMESPACE]`."""
        if not find_spec("temporalio"):
            raise RefusedError("--temporal needs an extra: pip install 'scopone-arena[temporal]'.")
        address, _, namespace = text.strip().removeprefix("tls://").partition("/")
        host, _, port = address.rpartition(":")
        if not (host and port.isascii() and port.isdigit() and 0 < int(port) < 2**16):
            raise InvalidError(f"--temporal takes HOST:PORT, such as 127.0.0.1:7233, not {text!r}.")
        return TemporalAddress(address, namespace or "default", text.strip().startswith("tls://"))

    async def connect(self) -> "Client":
        """Raises RuntimeError if it can't be reached."""
        from temporalio.client import Client

        return await Client.connect(self.address, namespace=self.namespace, tls=self.tls)

    def trouble(self, error: Exception) -> str:
        """A failure to connect, or of a call, in a few words."""
        from temporalio.service import RPCError

        cause = error.message.rstrip(".") if isinstance(error, RPCError) else "no connection"
        return f"Temporal at {self.address} can't be used ({cause})"
