"""`arena backup` and `arena restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena_cli.terminal.output import JsonFlag, print_json, say
from arena_core.base.phrases import command
from arena_server.commands import settings as shared

if TYPE_CHECKING:
    from arena_server.backup import BackupContents


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The backup to write.")],
    data: shared.Data = None,
    database: shared.Database = None,
    settings: shared.ServerSettingsFile = None,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Go on if some bundles are lost.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Save the database, bundles and tokens to one file. Matches can go on meanwhile."""
    from arena_server.backup import take

    contents = take(file, shared.data_folder(data), database, allow_missing=allow_missing)
    if as_json:
        print_json(contents)
    else:
        say(f"Saved to {file}. {_counts(contents)}")
        say("Keep it private: it holds the organiser's token and the tournaments' secrets.")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Made by arena backup.")],
    data: shared.Data = None,
    database: shared.Database = None,
    settings: shared.ServerSettingsFile = None,
    any_size: Annotated[
        bool, typer.Option("--any-size", help="Lift the limits on what the backup unpacks to.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Load a backup into an empty data folder, and an empty database of either kind."""
    from arena_server import backup

    folder = shared.data_folder(data)
    contents = backup.restore(file, folder, database, settings, any_size=any_size)
    if as_json:
        print_json(contents)
    else:
        say(f"Restored the arena as of {contents.taken_at:%Y-%m-%d %H:%M} UTC. {_counts(contents)}")
        flags = ["--settings", str(settings)] if settings else []
        flags += ["--data", str(folder), *(["--database", "URL"] if database else [])]
        say(f"Next: {command('serve', flags=flags)}")


def _counts(held: "BackupContents") -> str:
    return (
        f"Tournaments: {held.tournaments:,}; matches: {held.matches:,}; bundles: {held.bundles:,}."
    )
