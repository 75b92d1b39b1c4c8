"""`arena init`."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from arena.errors import InvalidError
from arena_cli.commands.options import option
from arena_cli.terminal.output import JsonFlag, print_json, say, warn
from arena_core.base.phrases import command


def init(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The folder to write it in.")],
    language: Annotated[
        str, option("NAME", "python, javascript, java, cpp, go or rust.", "--language", "-l")
    ] = "python",
    search: Annotated[
        bool, typer.Option("--search", help="Start from a Monte Carlo bot that uses its time.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a working bot to start from."""
    from arena_cli.local.templates import template_for, write_bot

    if not name.strip():
        raise InvalidError("the bot needs a name, as in: arena init mine")
    folder, template = Path(name), template_for(language)
    files = write_bot(folder, template, search=search)
    if template.tool and not shutil.which(template.tool):
        warn(f"To run it on this machine, install {template.tool}: it is not on the PATH.")
    if search and template.language == "python" and not find_spec("numba"):
        warn("To run it on this machine, install the arena's `fast` extra.")
    if as_json:
        written = [str(file) for file in files]
        print_json({"folder": str(folder), "language": template.language, "files": written})
        return
    bot = f"./{folder}" if str(folder).startswith("-") else str(folder)
    say(f"Wrote {', '.join(file.name for file in files)} in {folder}.", "green")
    say(f"Edit `play` in {folder / template.entry}, and then:")
    say(f"  {command('check', bot)}")
    # At the default clock, a bot that uses its time takes most of a minute over each match.
    flags = ["--sprt", "--move-ms", "50"] if search else ["--sprt"]
    say(f"  {command('match', bot, 'house/greedy', flags=flags)}")
    say(f"  {command('submit', bot, flags=['--name', folder.resolve().name])}")
