"""How long the command and the SDK take to start."""

import subprocess
import sys
import time
from statistics import median

from benchmarks.speed import Measurement, bound_row


def measure() -> list[Measurement]:
    return [
        bound_row("arena --help", _seconds("-m", "arena_server", "--help"), "s", 0.3),
        bound_row("import arena", _seconds("-c", "import arena"), "s", 0.3),
    ]


def _seconds(*arguments: str) -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    return median(once() for _ in range(9))
