"""`arena init`."""

import shutil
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
    as_json: JsonFlag = False,
) -> None:
    """Write a working bot to start from."""
    from arena_cli.local.templates import template_for, write_bot

    if not name.strip():
        raise InvalidError("the bot needs a name, as in: arena init mine")
    folder, template = Path(name), template_for(language)
    files = write_bot(folder, template)
    if template.tool and not shutil.which(template.tool):
        warn(f"To run it on this machine, install {template.tool}: it is not on the PATH.")
    if as_json:
        written = [str(file) for file in files]
        print_json({"folder": str(folder), "language": template.language, "files": written})
        return
    bot = f"./{folder}" if str(folder).startswith("-") else str(folder)
    say(f"Wrote {', '.join(file.name for file in files)} in {folder}.", "green")
    say(f"Edit `play` in {folder / template.entry}, and then:")
    say(f"  {command('check', bot)}")
    say(f"  {command('match', bot, 'house/greedy', flags=['--sprt'])}")
    say(f"  {command('submit', bot, flags=['--name', folder.resolve().name])}")
