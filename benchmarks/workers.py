"""Four workers of one table each, against one, with bots that wait rather than compute.

python -m benchmarks.workers     (needs the `temporal` program on the PATH)
"""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import (
    ARENA,
    MeasuredServer,
    measured_server,
    python,
    wait_until,
    waiting_bot,
)

_TEAMS = 8
_WAIT_MS = 50
_INSTALLED = Path(sys.prefix, "temporal", "bin")


@contextmanager
def temporal() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = shutil.which("temporal") or shutil.which("temporal", path=_INSTALLED)
    if program is None:
        sys.exit("This benchmark needs the `temporal` program. Run: .ci/temporal")
    command = [program, "server", "start-dev", "--headless", "--ip=127.0.0.1", f"--port={port}"]
    quiet = os.environ | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}
    with subprocess.Popen(
        [*command, "--log-level=never"], env=quiet, stdout=subprocess.DEVNULL
    ) as server:
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


def add_workers(arena: MeasuredServer, address: str, count: int, tables: int = 1) -> None:
    wanted = arena.metric("arena_workers") + count
    access = ("--server", arena.address, "--token-file", arena.data / "worker.token")
    own = ("--temporal", address, "--sandbox=process", f"--tables={tables}", "--log-level=error")
    for _ in range(count):
        arena.stack.enter_context(python(*ARENA, "worker", *access, *own, "--cache", arena.folder))
    wait_until(lambda: sum(not w.trouble for w in arena.organiser.status().workers) == wanted)


def main() -> None:
    with temporal() as address, measured_server("--temporal", address) as arena:
        add_workers(arena, address, 1)
        bots = [arena.submit(f"team{number}", waiting_bot(_WAIT_MS)) for number in range(_TEAMS)]
        one = arena.play(bots, boards=5, target=1)
        add_workers(arena, address, 3)
        four = arena.play(bots, boards=5, target=1)
    for label, run in (("One worker", one), ("Four workers", four)):
        print(f"{label}: {run.matches} matches, {run.moves:,.0f} moves in {run.seconds:.1f} s")
        print(f"  the server's CPU: {1000 * run.cpu_s / run.seconds:.0f} ms a second")
    print(f"Four finish {one.seconds / four.seconds:.2f} times as fast; the target is 3.2.")


if __name__ == "__main__":
    main()
