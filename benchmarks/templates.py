"""Measure the bots of `arena init --search` against house/greedy, through `arena match`.

Run from the repository's root: python benchmarks/templates.py [LANGUAGE ...] [--boards N]

At 50 ms a move, a match takes one or two seconds of one core. Intervals are 95%, over boards.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from arena_cli.local.templates import LANGUAGES


def arena(*words: str) -> Any:
    command = [sys.executable, "-m", "arena_cli", *words, "--json"]
    return json.loads(subprocess.check_output(command))


def measure(language: str, flags: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        bot = str(Path(folder, "bot"))
        arena("init", bot, "--language", language, "--search")
        report = arena("match", bot, "house/greedy", *flags)
    won, ours = report["win_rate"], report["bots"][0]
    return (
        f"{won['value']:.1%} ({won['low']:.1%} to {won['high']:.1%}) of {report['matches']:,} "
        f"matches; {sum(ours['faults'].values())} faults; "
        f"99% of moves within {ours['thinking_ms']['p99']:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the search templates against greedy.")
    parser.add_argument("languages", nargs="*", help=f"of {', '.join(LANGUAGES)}; by default, all")
    parser.add_argument("--boards", type=int, default=100, help="two matches each")
    parser.add_argument("--move-ms", type=int, default=50)
    parser.add_argument("--rules", default="automatic")
    parser.add_argument("--jobs", type=int, default=1, help="matches at once")
    options = parser.parse_args()
    flags = [f"--boards={options.boards}", f"--move-ms={options.move_ms}"]
    flags += [f"--rules={options.rules}", f"--jobs={options.jobs}"]
    for language in options.languages or LANGUAGES:
        # Each language has its own deals, so that the results can be pooled.
        result = measure(language, [*flags, f"--seed=templates {language}"])
        print(f"{language}, {options.rules}, {options.move_ms} ms: {result}", flush=True)


if __name__ == "__main__":
    main()
