"""Prints the table. Name some parts, such as `remote docker`, to run only those."""

import argparse
import sys
from collections.abc import Callable

from rich.console import Console
from rich.table import Table

from benchmarks.speed import Measurement, clocks, hosted, remote, scale, startup, thinking

PARTS: dict[str, Callable[[], list[Measurement]]] = {
    "remote": remote.measure,
    "docker": hosted.measure,
    "thinking": thinking.measure,
    "bots": scale.many_bots,
    "matches": scale.many_matches,
    "startup": startup.measure,
}
SIZED_PARTS = {"clocks": clocks.measure_quiet, "clocks-loaded": clocks.measure_loaded}


def main() -> None:
    parts = [*PARTS, *SIZED_PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--size", type=float, default=1, help="Scales the clocks' counts of moves.")
    options = parser.parse_args()
    if unknown := set(names := options.names) - set(parts):
        sys.exit(f"There is no part {min(unknown)!r}. Choose from: {', '.join(parts)}")
    table = Table("Work", "Measured", "Baseline", "Ratio", "Target", "Met", box=None)
    for name in names or parts:
        print(f"Measuring: {name}", file=sys.stderr)
        for *cells, met in PARTS[name]() if name in PARTS else SIZED_PARTS[name](options.size):
            table.add_row(*map(str, cells), {True: "yes", False: "NO", None: ""}[met])
    Console(width=160).print(table)


if __name__ == "__main__":
    main()
