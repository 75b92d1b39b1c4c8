"""Checks this version against every release's description, or with --print describes it."""

import argparse
import sys
from pathlib import Path

from tools.interface import description

RELEASES = Path(__file__).parents[2] / "tests" / "data" / "releases"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.interface", description=__doc__)
    parser.add_argument("--print", action="store_true", help="describe this version")
    if parser.parse_args().print:
        sys.stdout.write(description.as_text(description.current()))
        return 0
    problems = description.broken_promises(RELEASES, description.current())
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
