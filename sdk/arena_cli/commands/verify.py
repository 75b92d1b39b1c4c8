"""`arena verify`."""

from pathlib import Path
from typing import Annotated

import typer

from arena_cli.commands.options import option
from arena_cli.terminal.output import JsonFlag, print_json, say, warn


def verify(
    log: Annotated[Path, typer.Argument(metavar="FILE", help="A match log, plain or gzip.")],
    commitment: Annotated[
        list[str] | None,
        option("HEX", "The commitment published at creation. Repeat it for any later ones."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check a log without a server: its deals, moves, scores, pairings and standings."""
    from arena_core.verify.log import verify_log

    report = verify_log(log, *commitment or ())
    if as_json:
        print_json(report)
        return
    say(f"{log} verifies: {report.matches:,} matches and {report.plays:,} plays were replayed.")
    for line in report.checked:
        say(f"  checked: {line}")
    for line in report.unchecked:
        warn(f"not checked: {line}")
