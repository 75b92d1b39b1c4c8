"""Whether the clocks tell the truth, which is the time that each bot itself measured.

Every move has 200 ms and no bank, except the noisy bot's. Under load, 200 tables of remote bots
keep playing while each other row is measured. Hosted bots run as plain processes.
"""

import json
import math
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from arena.values import Settings
from benchmarks.harness import ARENA, MeasuredServer, measured_server, python
from benchmarks.speed import Measurement
from benchmarks.speed.clock_bots import noisy_bot, self_timing_bot, take_times_ms
from benchmarks.speed.load import background_load
from benchmarks.workers import add_workers, temporal

_MOVE_MS = 200
_CLOCK = {"move_ms": _MOVE_MS, "bank_ms": 0}
_OVERRUN_MS = 1.1 * (_MOVE_MS + Settings.margin_ms)
_MOVES = 100_000
_TABLES = 200
_HOSTED_TABLES = 4
# A late bot forfeits at its fifth move, so a board has ten.
_LATE_BOARDS = 12
_RIVAL = "house/random"


class _Charge(NamedTuple):
    ms: float
    timed_out: bool


def measure_quiet(size: float) -> list[Measurement]:
    with tempfile.TemporaryDirectory(prefix="arena-bench-") as data, _bench(data, size) as bench:
        charges = bench.charges(bench.begin_punctual())
        return _labelled("Quiet", [*bench.punctual_rows(charges), *bench.other_rows()])


def measure_loaded(size: float) -> list[Measurement]:
    with tempfile.TemporaryDirectory(prefix="arena-bench-") as data:
        archive = (data, f"--matches={max(1000, round(10_000 * size))}", "--entrants=1000")
        with python("-m", "benchmarks.archive", *archive) as filling:
            filling.wait()
        with _bench(data, size) as bench, ThreadPoolExecutor(1) as pool:
            name = bench.begin_punctual()
            with background_load(bench.arena, name):
                others = pool.submit(bench.other_rows)
                charges = bench.charges(name)
                while not others.done():
                    charges += bench.charges(bench.begin_punctual(deals=1))
            return _labelled("Loaded", [*bench.punctual_rows(charges), *others.result()])


@contextmanager
def _bench(data: str, size: float) -> Iterator["_ClockBench"]:
    flags = ("--sandbox=process", f"--tables={_HOSTED_TABLES}")
    with (
        measured_server(*flags, data=Path(data)) as arena,
        temporal() as address,
        measured_server("--temporal", address) as cluster,
    ):
        add_workers(cluster, address, 1, tables=_HOSTED_TABLES)
        yield _ClockBench(arena, cluster, size)


class _ClockBench:
    def __init__(self, arena: MeasuredServer, cluster: MeasuredServer, size: float) -> None:
        self.arena, self._cluster, self._size = arena, cluster, size
        self._boards = math.ceil(_LATE_BOARDS * size)
        self._late = self_timing_bot(_OVERRUN_MS, Path(os.devnull))
        self._record, self._own_record = arena.folder / "remote", arena.folder / "hosted"
        punctual = self_timing_bot(_MOVE_MS / 2, self._record)
        self._punctual = [arena.connect(f"waits{n}", punctual, _TABLES // 4) for n in range(8)]
        self._late_remote = arena.connect("late", self._late, _LATE_BOARDS)
        self._late_hosted = arena.submit("hosted", self._late)
        self._late_on_worker = cluster.submit("hosted", self._late)
        self._steady = arena.submit("steady", self_timing_bot(_MOVE_MS / 2, self._own_record))
        self._noisy = arena.organiser.submit(noisy_bot(arena.folder / "noisy"), name="noisy").bot

    def begin_punctual(self, deals: float | None = None) -> str:
        """A deal has 40 moves, and brings the winner of a match under six points."""
        deals = deals or _MOVES * self._size / (2 * _TABLES * 40)
        target = math.ceil(deals * 6) if deals > 1 else 1
        return self.arena.begin(self._punctual, boards=_TABLES // 4, target=target, **_CLOCK)

    def charges(self, name: str, arena: MeasuredServer | None = None) -> list[_Charge]:
        organiser = (arena or self.arena).organiser
        organiser.wait(name)
        return _charges(organiser.log(name))

    def punctual_rows(self, charges: list[_Charge]) -> list[Measurement]:
        truths_ms = take_times_ms(self._record)
        timeouts = sum(charge.timed_out for charge in charges)
        truly_late = sum(ms > _MOVE_MS + Settings.margin_ms for ms in truths_ms)
        doubtful = self.arena.metric("arena_doubtful_replies_total")
        return [
            Measurement(
                "timeouts at half the deadline; moves truly late",
                f"{timeouts} in {len(charges):,}",
                str(truly_late),
                target=f"0 in {_MOVES:,}",
                met=False if timeouts else len(charges) >= _MOVES or None,
            ),
            _charge_row("median charge, remote; the truth", charges, truths_ms),
            Measurement("replies given the benefit of the doubt", f"{doubtful:,.0f}"),
            Measurement("time excused", f"{self.arena.metric('arena_excused_seconds_total')} s"),
        ]

    def other_rows(self) -> list[Measurement]:
        rows = [
            _timeout_row(f"overruns that time out, {where}", self._late_charges(arena, bot))
            for where, arena, bot in (
                ("remote", self.arena, self._late_remote),
                ("hosted", self.arena, self._late_hosted),
                ("on a worker", self._cluster, self._late_on_worker),
            )
        ]
        rows.append(_timeout_row("overruns that time out, arena match", self._local_charges()))
        rows.append(self._steady_row("median charge, hosted; the truth"))
        noisy = self.arena.begin([self._noisy, _RIVAL], boards=1, move_ms=300, bank_ms=0)
        rows.append(self._steady_row("the same, beside the noisy bot"))
        return [*rows, _timeout_row("the noisy bot's moves that time out", self.charges(noisy))]

    def _late_charges(self, arena: MeasuredServer, bot: str) -> list[_Charge]:
        return self.charges(arena.begin([bot, _RIVAL], boards=self._boards, **_CLOCK), arena)

    def _local_charges(self) -> list[_Charge]:
        log = self.arena.folder / "local.jsonl"
        flags = (f"--move-ms={_MOVE_MS}", "--bank-ms=0", f"--boards={self._boards}", "--jobs=2")
        command = (*ARENA, "match", self.arena.source(self._late), "house/search", *flags)
        with python(*command, "--log", log, stderr=subprocess.DEVNULL) as match:
            match.wait()
        return _charges(map(json.loads, log.read_text().splitlines()))

    def _steady_row(self, work: str) -> Measurement:
        name = self.arena.begin([self._steady, _RIVAL], boards=1, target=1, **_CLOCK)
        return _charge_row(work, self.charges(name), take_times_ms(self._own_record))


def _charges(log: Iterable[dict[str, Any]]) -> list[_Charge]:
    """Of every play but those of house bots."""
    return [
        _Charge(play["ms"], play["fault"] == "timeout")
        for match in log
        if match["type"] == "match"
        for deal in match["deals"]
        for play in deal["plays"]
        if not match["seats"][play["seat"]].startswith("house/")
    ]


def _charge_row(work: str, charges: list[_Charge], truths_ms: list[float]) -> Measurement:
    charged, truth = median(charge.ms for charge in charges), median(truths_ms)
    figures = (f"{charged:.1f} ms", f"{truth:.1f} ms", f"{charged / truth:.3f}")
    return Measurement(work, *figures, "0.95 to 1.05", abs(charged / truth - 1) <= 0.05)


def _timeout_row(work: str, charges: list[_Charge]) -> Measurement:
    timeouts = sum(charge.timed_out for charge in charges)
    share = timeouts / len(charges)
    return Measurement(
        work, f"{timeouts} of {len(charges)}", "", f"{share:.3f}", "≥ 0.99", share >= 0.99
    )


def _labelled(label: str, rows: list[Measurement]) -> list[Measurement]:
    return [row._replace(work=f"{label}: {row.work}") for row in rows]
