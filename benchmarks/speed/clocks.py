"""Whether the clocks stay fair under load.

200 tables of bots wait for half their time, with no bank, while a log downloads over and over, 200
spectators watch, an upload arrives and a round of 1,000 is paired. All that a move is charged
beyond its wait counts as wrongly charged, even the bot's own delays on this busy machine.
"""

import os
import selectors
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import quantiles

from benchmarks.harness import (
    TRIVIAL,
    MeasuredServer,
    measured_server,
    python,
    wait_until,
    waiting_bot,
)
from benchmarks.speed import Measurement

_MOVE_MS = 200
_TABLES = 200
_SPECTATORS = 200


def measure() -> list[Measurement]:
    with tempfile.TemporaryDirectory(prefix="arena-bench-") as folder:
        archive = (folder, "--matches=10000", "--entrants=1000")
        with python("-m", "benchmarks.archive", *archive) as filling:
            filling.wait()
        with measured_server("--sandbox=process", data=Path(folder)) as arena:
            bots = [arena.connect(f"waits{n}", waiting_bot(_MOVE_MS / 2), 50) for n in range(8)]
            name = arena.begin(bots, boards=_TABLES // 4, move_ms=_MOVE_MS, bank_ms=0, target=38)
            wait_until(lambda: arena.metric("arena_jobs_running") == _TABLES)
            with _background_load(arena, name):
                arena.organiser.wait(name)
            matches = (line for line in arena.organiser.log(name) if line["type"] == "match")
            plays = [(p["ms"], p["fault"]) for m in matches for d in m["deals"] for p in d["plays"]]
    faults = sum(bool(fault) for _, fault in plays)
    charged_ms = quantiles((ms for ms, _ in plays), n=100)
    wrong_ms = max(0.0, charged_ms[98] - _MOVE_MS / 2)
    fair = not faults and len(plays) >= 100_000
    return [
        Measurement(
            "False timeouts under load", f"{faults} in {len(plays):,}", target="0", met=fair
        ),
        Measurement("Time wrongly charged, 99th percentile", f"{wrong_ms:.1f} ms"),
        Measurement(
            f"Time charged for a wait of {_MOVE_MS // 2} ms, median", f"{charged_ms[49]:.1f} ms"
        ),
    ]


@contextmanager
def _background_load(arena: MeasuredServer, name: str) -> Iterator[None]:
    over = threading.Event()
    loads: list[Callable[[], None]] = [
        lambda: _download(arena, over),
        lambda: _watch(arena, name, over),
        lambda: _upload(arena),
        lambda: _pair(arena),
    ]
    with ThreadPoolExecutor(len(loads)) as pool:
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
    host, port = arena.site.split(":")
    pages = ["", *(f"/rounds/1/pairings/{number}" for number in range(4))]
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for number in range(_SPECTATORS):
            link = stack.enter_context(socket.create_connection((host, int(port))))
            path = f"/tournaments/{name}{pages[number % len(pages)]}/events"
            link.sendall(f"GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
            assert link.recv(12) == b"HTTP/1.1 200"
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
