"""The load under which the clocks are measured.

A log downloads over and over, 200 spectators watch, an upload arrives, a round of 1,000 is paired,
and two processes burn CPU.
"""

import os
import selectors
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.harness import TRIVIAL, MeasuredServer, python, wait_until

_SPECTATORS = 200
_BURN = ("-c", "while True: pass")


@contextmanager
def background_load(arena: MeasuredServer, name: str) -> Iterator[None]:
    """The spectators watch the tournament `name`. The log is that of `benchmarks.archive`."""
    over = threading.Event()
    loads: list[Callable[[], None]] = [
        lambda: _download(arena, over),
        lambda: _watch(arena, name, over),
        lambda: _upload(arena),
        lambda: _pair(arena),
    ]
    with ThreadPoolExecutor(len(loads)) as pool, python(*_BURN), python(*_BURN):
        doing = [pool.submit(load) for load in loads]
        try:
            yield
        finally:
            over.set()
        for load in doing:
            load.result()


def _download(arena: MeasuredServer, over: threading.Event) -> None:
    while not over.is_set():
        with Path(os.devnull).open("wb") as nowhere:
            arena.organiser.write_log(nowhere, "archive")


def _watch(arena: MeasuredServer, name: str, over: threading.Event) -> None:
    wait_until(lambda: arena.organiser.tournament(name).round)
    host, port = arena.site.split(":")
    pages = ["", *(f"/rounds/1/pairings/{number}" for number in range(4))]
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for number in range(_SPECTATORS):
            link = stack.enter_context(socket.create_connection((host, int(port))))
            path = f"/tournaments/{name}{pages[number % len(pages)]}/events"
            link.sendall(f"GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
            status = link.recv(12)
            assert status == b"HTTP/1.1 200", (path, status)
            selector.register(link, selectors.EVENT_READ)
        while not over.is_set():
            for key, _ in selector.select(0.1):
                if not os.read(key.fd, 1 << 16):
                    selector.unregister(key.fd)


def _upload(arena: MeasuredServer) -> None:
    folder = arena.source(TRIVIAL).parent
    (folder / "weights").write_bytes(os.urandom(50 * 2**20))
    arena.organiser.submit(folder, name="upload")


def _pair(arena: MeasuredServer) -> None:
    name = arena.begin([f"team{number}/bot" for number in range(1000)], boards=1)
    wait_until(lambda: arena.organiser.tournament(name).round)
    arena.organiser.cancel(name)
