"""One table of trivial Python bots in Docker, against a bare echo through Docker's attach."""

import json
import os
import time
from statistics import median
from typing import Any

from arena_core.processes.json_lines import JsonEncoder
from arena_server.sandbox.docker.daemon import connect
from benchmarks.harness import measured_server
from benchmarks.speed import Measurement, bare, rate_row
from scopone import Clock

_REPEATS = 3
_SECONDS = 3
_ECHO = """
import json, sys
for line in sys.stdin:
    turn = json.loads(line)["turn"]
    print(json.dumps({"reply": {"id": turn["id"], **turn["view"]["legal"][0]}}), flush=True)
"""


def measure() -> list[Measurement]:
    with measured_server("--sandbox=auto") as arena:
        if refusal := arena.organiser.hosting().refusal:
            return [Measurement("Docker bots", f"not measured: {refusal}")]
        bots = [arena.submit(team) for team in ("north", "south")]
        # Each is one job, which starts eight containers however long its matches are.
        runs = [
            (arena.play(bots, boards=1, target=1), arena.play(bots, boards=5, target=200), _echo())
            for _ in range(_REPEATS)
        ]
    rate = median(
        (long.moves - short.moves) / (long.seconds - short.seconds) for short, long, _ in runs
    )
    startup_s = median(short.seconds - short.moves / rate for short, _, _ in runs)
    return [
        rate_row("Docker bots, one table; bare JSON echo", rate, median(r[2] for r in runs), 0.6),
        Measurement("Starting and stopping a job's eight containers", f"{startup_s:.1f} s"),
    ]


def _echo() -> float:
    turn = json.loads(JsonEncoder("1-1-0-0-0-1", 2).turn(1, Clock(1000, 5000), bare.typical_view()))
    api = connect(os.environ)
    quiet = api.create_host_config(network_mode="none", log_config={"Type": "none"})  # type: ignore[arg-type]
    command = ["python", "-c", _ECHO]
    box = api.create_container("scopone-arena/python", command, stdin_open=True, host_config=quiet)
    try:
        attached: Any = api.attach_socket(box["Id"], {"stdin": 1, "stdout": 1, "stream": 1})
        api.start(box["Id"])
        with attached._sock.makefile("rwb") as link:

            def round_trip() -> None:
                link.write(json.dumps(turn, separators=(",", ":")).encode() + b"\n")
                link.flush()
                line = b""
                while not line.endswith(b"\n"):
                    line += link.read(int.from_bytes(link.read(8)[4:]))
                json.loads(line)

            round_trip()
            began, turns = time.perf_counter(), 0
            while (seconds := time.perf_counter() - began) < _SECONDS:
                round_trip()
                turns += 1
        return turns / seconds
    finally:
        api.remove_container(box["Id"], force=True)
        api.close()
