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
    key: Annotated[
        str | None, option("HEX", "The server's signing key, as published. The log must bear it.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check a log without a server: its signature, deals, moves, pairings and standings."""
    from arena_core.verify.log import verify_log

    report = verify_log(log, *commitment or (), key=key)
    if as_json:
        print_json(report)
        return
    say(f"{log} verifies: {report.matches:,} matches and {report.plays:,} plays were replayed.")
    for line in report.checked:
        say(f"  checked: {line}")
    if key is not None:
        say(f"  checked: it is whole and unchanged since the key {report.signed_by} signed it")
    elif report.signed_by:
        warn(
            f"not checked: that {report.signed_by}, which signed it, is the organiser's key. "
            "Give the published one with --key"
        )
    else:
        warn("not checked: who wrote it, as the log is unsigned")
    for line in report.unchecked:
        warn(f"not checked: {line}")
