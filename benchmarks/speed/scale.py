"""Ten times the work, against the usual size. A cost is the server's CPU time."""

import resource
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import measured_server, python, wait_until
from benchmarks.speed import Measurement, bound_row, cost_row

_HOUSE = ["house/greedy", "house/random"]


def many_bots() -> list[Measurement]:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 8192), hard))
    usual_us, _ = _crowd(100, boards=4)
    many_us, memory_mb = _crowd(1000, boards=1)
    return [
        cost_row("A move, 1,000 bots playing; 100", many_us, usual_us, "µs", 1.5),
        bound_row("The server and its helpers, 1,000 bots playing", memory_mb, "MB", 500),
    ]


def _crowd(count: int, boards: int) -> tuple[float, float]:
    with measured_server(f"--limit=bots_per_team={count}") as arena:
        token = arena.organiser.endpoint.token
        with python("-m", "benchmarks.crowd", arena.address, token, count):
            wait_until(lambda: arena.metric("arena_bots_connected") == count)
            bots = [bot.bot for bot in arena.organiser.bots("organiser")]
            run = arena.play(bots, boards=boards, target=5)
            return run.cpu_s / run.moves * 1e6, arena.memory_mb(helpers=True)


class _Archive(NamedTuple):
    match_ms: float
    memory_mb: float
    ratings_s: float


def many_matches() -> list[Measurement]:
    usual, many = _archive(10_000), _archive(100_000)
    return [
        cost_row("A match, 100,000 stored; 10,000", many.match_ms, usual.match_ms, "ms", 1.5),
        cost_row("Memory, 100,000 stored; 10,000", many.memory_mb, usual.memory_mb, "MB", 1.1),
        bound_row("First ratings after a start, 100,000 stored", many.ratings_s, "s", 2),
        bound_row("A stored match, indexes included", _match_bytes(), "bytes", 2000),
    ]


def _archive(matches: int) -> _Archive:
    with tempfile.TemporaryDirectory(prefix="arena-bench-") as folder:
        with python("-m", "benchmarks.archive", folder, f"--matches={matches}") as filling:
            filling.wait()
        with measured_server(data=Path(folder)) as arena:
            began = time.perf_counter()
            arena.organiser.ratings()
            ratings_s = time.perf_counter() - began
            runs = [arena.play(_HOUSE, boards=200) for _ in range(3)]
            for _ in arena.organiser.log("archive"):
                pass
            match_ms = median(run.cpu_s / run.matches * 1000 for run in runs)
            return _Archive(match_ms, arena.memory_mb(), ratings_s)


def _match_bytes() -> float:
    """The database's whole size, over a thousand matches really played with the defaults."""
    with tempfile.TemporaryDirectory(prefix="arena-bench-") as folder:
        with measured_server(data=Path(folder)) as arena:
            token = arena.organiser.endpoint.token
            with python("-m", "benchmarks.crowd", arena.address, token, 40):
                wait_until(lambda: arena.metric("arena_bots_connected") == 40)
                bots = [bot.bot for bot in arena.organiser.bots("organiser")]
                matches = arena.play(bots, rounds=5).matches
        return sum(file.stat().st_size for file in Path(folder).glob("arena.sqlite*")) / matches
