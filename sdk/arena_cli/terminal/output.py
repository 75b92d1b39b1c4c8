"""What commands print. Text is never read as markup, and can't send a terminal a command."""

import json
import sys
from typing import Annotated

import typer
from rich.console import Console

from arena.plain import to_plain
from arena.printable import printable

console = Console(markup=False, emoji=False, highlight=False)
errors = Console(markup=False, emoji=False, highlight=False, stderr=True)

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def say(text: str = "", style: str | None = None) -> None:
    """Prints to stdout. Lines are left for the terminal to wrap, so they can be copied whole."""
    console.print(printable(text), style=style, soft_wrap=True)


def narrate(text: str, style: str | None = None, screen: Console = console) -> None:
    """Prints sentences: wrapped between words on a terminal, and whole in a pipe."""
    screen.print(printable(text), style=style, soft_wrap=not screen.is_terminal)


def remark(text: str) -> None:
    """Prints a dim note to stderr."""
    narrate(text, "dim", errors)


def warn(text: str) -> None:
    """Prints to stderr."""
    errors.print(printable(text), style="yellow", soft_wrap=True)


def print_error(text: str) -> None:
    indented = printable(text).replace("\n", "\n       ")
    errors.print(f"error: {indented}", style="red", soft_wrap=True)


def print_json(value: object) -> None:
    sys.stdout.write(json.dumps(to_plain(value), indent=2) + "\n")
    sys.stdout.flush()
