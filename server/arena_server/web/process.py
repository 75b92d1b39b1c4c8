"""The site's child process, as the server runs it. Only the child imports the web stack."""

import asyncio
import ctypes
import ipaddress
import multiprocessing
import os
import signal
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager, suppress

from arena_core.base.phrases import host_and_port
from arena_core.base.process_pool import become_helper
from arena_server.base.config import Config
from arena_server.base.logging import start_logging
from arena_server.base.ports import bind
from arena_server.base.supervision import FREEZE_CHECKS, HelperError
from arena_server.base.tuning import without_gc
from arena_server.web.messages import GrpcAddresses

_PR_SET_PDEATHSIG = 1
_START_S = 120
# Half the referee's share of a busy CPU. With a pool's tenth, a busy host starves it into a freeze.
_NICENESS = 3
_LONGEST_QUESTION = 1 << 20
# The pause after a report bounds what the site can cost the referee, whatever it asks.
_LEAST_PAUSE_S, _LONGEST_PAUSE_S, _PAUSE_PER_REPORT_TIME = 0.1, 2.0, 20


@contextmanager
def site_port(config: Config, number: int) -> Iterator[tuple[socket.socket, str]]:
    """The socket and its URL. The server holds it, so that requests wait out a restart."""
    host = config.host.strip("[]")
    with bind(host, number, "--web-port") as port:
        # Connections inherit this. Without it, a body waits for its headers to be acknowledged.
        port.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        ip, number, *_ = port.getsockname()
        if ipaddress.ip_address(ip).is_unspecified:
            host = "localhost"
        yield port, f"{'https' if config.tls_cert else 'http'}://{host_and_port(host, number)}"


class SiteProcess:
    def __init__(
        self,
        config: Config,
        port: socket.socket,
        grpc: GrpcAddresses,
        report: Callable[[bytes], Awaitable[bytes]],
    ) -> None:
        self._config = config
        self._arguments = config, port, grpc
        self._report = report

    async def run(self) -> None:
        """Starts the process, and answers it. Raises HelperError if it dies or freezes."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            spawning = multiprocessing.get_context("spawn")
            process = spawning.Process(target=_main, args=(*self._arguments, theirs))
            process.start()
            try:
                theirs.close()
                reader, writer = await asyncio.open_connection(
                    sock=ours.dup(), limit=_LONGEST_QUESTION
                )
                with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError):
                    await self._answer(reader, writer)
            finally:
                process.kill()  # it writes nothing, so there is nothing for it to finish
                await asyncio.to_thread(process.join)
        raise HelperError(f"its process died with status {process.exitcode}")

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        patience_s = max(_START_S, self._config.limits.frozen_s)
        while True:
            question = await _next_question(reader, writer, patience_s)
            patience_s, began_s = self._config.limits.frozen_s, time.monotonic()
            writer.write(await self._report(question))
            pause_s = _PAUSE_PER_REPORT_TIME * (time.monotonic() - began_s)
            await asyncio.sleep(min(max(_LEAST_PAUSE_S, pause_s), _LONGEST_PAUSE_S))


async def _next_question(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, patience_s: float
) -> bytes:
    for _ in range(FREEZE_CHECKS):
        with suppress(TimeoutError):
            async with asyncio.timeout(patience_s / FREEZE_CHECKS):
                await writer.drain()  # backpressure: reports never pile up
                return await reader.readuntil()
    raise HelperError(f"its process froze for {patience_s:g} s, the limit frozen_s")


def _main(config: Config, port: socket.socket, grpc: GrpcAddresses, link: socket.socket) -> None:
    if sys.platform == "linux":
        # A frozen or starved process can't notice that the server has died, and would keep the
        # port from the next server.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    become_helper(_NICENESS)
    os.environ.pop("ARENA_TOKEN", None)  # the site never acts as the organiser
    start_logging(config.log_format, config.log_level)
    with without_gc():
        from arena_server.web.listener import serve

    asyncio.run(serve(config, port, grpc, link))
