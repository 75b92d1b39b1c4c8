"""A real server and real processes, for the benchmarks to measure."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil
from prometheus_client.parser import text_string_to_metric_families

import arena
from arena.endpoint import local_endpoint

ARENA = ("-m", "arena_server")
TRIVIAL = "def play(view):\n    return view.legal[0]\n"


def waiting_bot(wait_ms: float) -> str:
    """The source of a bot that waits, and so needs a table but no CPU."""
    return "import time\n" + TRIVIAL.replace("return", f"time.sleep({wait_ms / 1000}); return")


def wait_until(condition: Callable[[], object], timeout_s: float = 180) -> None:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the benchmark's set-up is stuck")
        time.sleep(0.05)


@contextmanager
def python(*arguments: object, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs Python in another process for as long as the block lasts."""
    options.setdefault("stdout", subprocess.DEVNULL)
    with subprocess.Popen([sys.executable, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@dataclass(frozen=True)
class Run:
    """One tournament, from the call that starts it until its last match is stored."""

    name: str
    seconds: float
    cpu_s: float
    moves: float
    matches: int

    @property
    def moves_per_s(self) -> float:
        return self.moves / self.seconds


class MeasuredServer:
    def __init__(
        self,
        stack: ExitStack,
        folder: Path,
        data: Path,
        flags: tuple[object, ...],
        program: tuple[object, ...],
    ) -> None:
        self.stack, self.folder, self.data = stack, folder, data
        ports = ("--port=0", "--web-port=0", "--sandbox=none", "--log-level=warning")
        server = stack.enter_context(python(*program, "serve", "--data", data, *ports, *flags))
        wait_until(lambda: local_endpoint(data))
        found_at = json.loads((data / "server.json").read_text())
        self.address: str = found_at["address"]
        self.site: str = found_at["web"].removeprefix("http://").rstrip("/")
        self.process = psutil.Process(server.pid)
        token = (data / "organiser.token").read_text()
        self.organiser = stack.enter_context(arena.Client(self.address, token))

    def source(self, text: str) -> Path:
        path = Path(tempfile.mkdtemp(dir=self.folder)) / "bot.py"
        path.write_text(text)
        return path

    def connect(self, team: str, source: str = TRIVIAL, capacity: int = 1) -> str:
        """Connects an SDK bot from a process of its own, and returns its name."""
        access = ("--server", self.address, "--token", self.organiser.add_team(team).token)
        bot = (self.source(source), "--name=bot", f"--capacity={capacity}")
        self.stack.enter_context(
            python(*ARENA, *access, "connect", *bot, stderr=subprocess.DEVNULL)
        )
        wait_until(lambda: self.organiser.bots(team))
        return f"{team}/bot"

    def submit(self, team: str, source: str = TRIVIAL) -> str:
        self.organiser.add_team(team)
        return self.organiser.submit(self.source(source), name=f"{team}/bot").bot

    def create(self, bots: list[str], **settings: Any) -> str:
        name = f"bench-{time.time_ns()}"
        self.organiser.create_tournament(name, **{"rounds": 1, "per_team": len(bots), **settings})
        self.organiser.enter(name, *bots)
        return name

    def begin(self, bots: list[str], **settings: Any) -> str:
        return self.organiser.start(self.create(bots, **settings)).name

    def play(self, bots: list[str], **settings: Any) -> Run:
        name, moves = self.create(bots, **settings), self.metric("arena_moves_total")
        began_s, cpu_s = time.perf_counter(), self.cpu_s()
        self.organiser.start(name)
        for seen in self.organiser.watch(name):
            if seen.round and seen.matches_played == seen.matches_planned:
                break
        seconds, cpu_s = time.perf_counter() - began_s, self.cpu_s() - cpu_s
        self.organiser.wait(name)
        moves = self.metric("arena_moves_total") - moves
        return Run(name, seconds, cpu_s, moves, seen.matches_played)

    def cpu_s(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system

    def memory_mb(self, *, helpers: bool = False) -> float:
        processes = [self.process, *(self.process.children() if helpers else ())]
        return sum(int(each.memory_info().rss) for each in processes) / 2**20

    def metric(self, name: str) -> float:
        with closing(HTTPConnection(self.site)) as site:
            site.request("GET", "/metrics")
            families = text_string_to_metric_families(site.getresponse().read().decode())
        values = [s.value for each in families for s in each.samples if s.name == name]
        if not values:
            raise KeyError(f"the server has no metric {name}")
        return float(sum(values))


@contextmanager
def measured_server(
    *flags: object, data: Path | None = None, program: tuple[object, ...] = ARENA
) -> Iterator[MeasuredServer]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="arena-bench-")))
        yield MeasuredServer(stack, folder, data or folder / "data", flags, program)
