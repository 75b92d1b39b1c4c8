"""When a connection last received data, by the kernel's account. gRPC itself doesn't say."""

import os
import socket
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from urllib.parse import unquote

_LAST_DATA_RECV_MS = struct.Struct("52xI")
"""`tcpi_last_data_recv`, in Linux's `struct tcp_info`."""
_CLOCK_MONOTONIC_COARSE = 6


class TcpStamps:
    """For the connection of a gRPC peer, such as "ipv4:127.0.0.1:4242". Only Linux has them."""

    def __init__(self, peer: str) -> None:
        self._found: tuple[int, object] | None = None
        if sys.platform == "linux":
            self._found = _find(*unquote(peer).partition(":")[2].rsplit(":", 1))
            self._jiffy_s = time.clock_getres(_CLOCK_MONOTONIC_COARSE)

    def last_received_s(self) -> float | None:
        """By `time.monotonic`, rounded up: the kernel counts in jiffies."""
        if sys.platform == "linux" and self._found:
            descriptor, address = self._found
            with suppress(OSError), _borrowed(descriptor) as link:
                if link.getpeername() == address:  # or gRPC has closed it
                    info = link.getsockopt(socket.SOL_TCP, socket.TCP_INFO, _LAST_DATA_RECV_MS.size)
                    age_s: float = _LAST_DATA_RECV_MS.unpack(info)[0] / 1000
                    return time.monotonic() - max(0.0, age_s - self._jiffy_s)
        return None


def _find(host: str, port: str) -> tuple[int, object] | None:
    """A descriptor and its peer's address. A new connection is usually among the highest."""
    for name in reversed(os.listdir("/proc/self/fd")):  # noqa: PTH208 (a Path for each is slow)
        with suppress(OSError), _borrowed(int(name)) as link:
            if link.family in (socket.AF_INET, socket.AF_INET6):
                address = link.getpeername()
                if address[1] == int(port) and _plain(address[0]) == _plain(host.strip("[]")):
                    return int(name), address
    return None


def _plain(host: str) -> str:
    address = ip_address(host.partition("%")[0])
    return str(getattr(address, "ipv4_mapped", None) or address)


@contextmanager
def _borrowed(descriptor: int) -> Iterator[socket.socket]:
    link = socket.socket(fileno=descriptor)
    try:
        yield link
    finally:
        link.detach()
