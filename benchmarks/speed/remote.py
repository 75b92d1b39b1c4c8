"""Trivial SDK bots in other processes, against a bare stream."""

from statistics import median

from benchmarks.harness import measured_server
from benchmarks.speed import Measurement, bare, rate_row


def measure() -> list[Measurement]:
    many, bare_many, bare_shared = _beside_bare(tables=64, boards=256, repeats=5)
    one, bare_one, _ = _beside_bare(tables=1, boards=30, repeats=11)
    return [
        rate_row("Remote bots, 64 tables; bare stream, a turn a message", many, bare_many, 2),
        rate_row("The same; bare stream with shared frames", many, bare_shared, None),
        rate_row("Remote bots, one table; bare stream, one turn in flight", one, bare_one, 0.6),
    ]


def _beside_bare(tables: int, boards: int, repeats: int) -> tuple[float, float, float]:
    """Takes turns with the baselines, since a machine's speed drifts. Each figure is a median."""
    with measured_server(f"--limit=open_tables={tables}") as arena:
        bots = [arena.connect(team, capacity=tables) for team in ("north", "south")]
        arena.play(bots, boards=10)
        rates = [
            (
                arena.play(bots, boards=boards).moves_per_s,
                bare.turns_per_s(tables),
                bare.turns_per_s(tables, shared_frames=True) if tables > 1 else 0,
            )
            for _ in range(repeats)
        ]
    ours, plain, shared = map(median, zip(*rates, strict=True))
    return ours, plain, shared
