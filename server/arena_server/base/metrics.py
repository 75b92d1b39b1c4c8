"""Prometheus metrics. A move updates none of them: a scrape reads state that exists anyway."""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from arena.values import Status
from arena_core.referee.seat import FaultKind

_SAMPLE_S = 0.1
# The others measure the server's work, from which the length of hidden ties could be told.
_SHOWN_UNDER_EMBARGO = (
    "arena_faults_total",
    "arena_moves_total",
    "arena_matches_total",
    "arena_jobs_waiting",
    "arena_jobs_running",
    "arena_trials",
    "arena_bots_connected",
    "arena_workers",
    "arena_troubles",
)


@dataclass
class JobCounts:
    """What has been stored, and how many attempts have failed, since the server started."""

    matches: int = 0
    moves: int = 0
    failures: int = 0
    faults: Counter[FaultKind] = field(default_factory=Counter)


class Metrics:
    def __init__(self, counts: JobCounts) -> None:
        self._counts = counts
        self._lag = Histogram(
            "arena_event_loop_lag_seconds",
            "How late the event loop wakes, sampled ten times a second.",
            buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
            registry=None,
        )

    async def run(self) -> None:
        """Until cancelled."""
        while True:
            due_s = time.monotonic() + _SAMPLE_S
            await asyncio.sleep(_SAMPLE_S)
            self._lag.observe(max(0.0, time.monotonic() - due_s))

    def exposition(self, status: Status, embargo: bool = False) -> bytes:
        registry = CollectorRegistry(auto_describe=embargo)
        ProcessCollector(registry=registry)
        registry.register(self._lag)
        registry.register(_StatusCollector(self._counts, status))
        if embargo:
            return generate_latest(registry.restricted_registry(_SHOWN_UNDER_EMBARGO))
        return generate_latest(registry)


class _StatusCollector(Collector):
    def __init__(self, counts: JobCounts, status: Status) -> None:
        self._counts = counts
        self._status = status

    def collect(self) -> Iterator[Metric]:
        counts, status = self._counts, self._status
        faults = CounterMetricFamily("arena_faults", "Faults in stored matches.", labels=["kind"])
        for kind in FaultKind:
            faults.add_metric([kind.value], counts.faults[kind])
        yield faults
        yield CounterMetricFamily("arena_moves", "Moves in stored matches.", counts.moves)
        yield CounterMetricFamily("arena_matches", "Matches stored.", counts.matches)
        yield CounterMetricFamily("arena_job_failures", "Host failures.", counts.failures)
        for name, meaning, value in (
            ("jobs_waiting", "Jobs that wait for a table.", status.jobs_waiting),
            ("jobs_running", "Jobs being played.", status.jobs_running),
            ("trials", "Uploads that have yet to pass or fail.", status.trials),
            ("bots_connected", "Remote bots that are connected.", len(status.bots)),
            ("workers", "Workers that have checked in lately.", len(status.workers) - 1),
            ("troubles", "Things that are holding work up.", len(status.troubles)),
            ("tasks", "Tasks on the event loop.", len(asyncio.all_tasks())),
            (
                "memory_blocks",
                "Python's allocated blocks, garbage included.",
                sys.getallocatedblocks(),
            ),
        ):
            yield GaugeMetricFamily(f"arena_{name}", meaning, value)
        yield from _load_metrics(status)


def _load_metrics(status: Status) -> Iterator[Metric]:
    loads = {worker.name: worker.load for worker in status.workers if worker.load}
    gauge, counter = GaugeMetricFamily, CounterMetricFamily
    for kind, name, meaning, attribute, scale in (
        (gauge, "referee_lag_seconds", "The lag that admission control sees.", "lag_ms", 0.001),
        (gauge, "turns_in_flight", "Turns that are with bots.", "turns_in_flight", 1),
        (gauge, "turns_held", "Turns that wait for the lag to fall.", "turns_held", 1),
        (gauge, "tables_held", "Tables that wait for the lag to fall.", "tables_held", 1),
        (counter, "excused_seconds", "Stops of the process.", "excused_s", 1),
        (counter, "doubtful_replies", "Replies that may have been late.", "doubtful_replies", 1),
    ):
        family = kind(f"arena_{name}", meaning, labels=["referee"])
        for referee, load in loads.items():
            family.add_metric([referee], getattr(load, attribute) * scale)
        yield family
