"""The server's commands, which the whole distribution registers as entry points."""

from importlib.metadata import entry_points
from typing import Any, Final, NoReturn

import typer

from arena.errors import RefusedError

_INSTALLED: Final = entry_points(group="scopone_arena.server")


def server_part(name: str, needed_by: str) -> Any:
    """What the entry point `name` refers to. Without the server, says what to install."""
    if name not in _INSTALLED.names:
        _refuse(needed_by)
    return _INSTALLED[name].load()


def server_group(name: str, *commands: str) -> typer.Typer:
    """The group of that name, or else one whose `commands` say what to install."""
    if name in _INSTALLED.names:
        group: typer.Typer = _INSTALLED[name].load()
        return group
    group = typer.Typer()
    for command in commands:
        _add_placeholder(group, command, f"{name} {command}")
    return group


def add_server_command(app: typer.Typer, name: str, heading: str) -> None:
    if name in _INSTALLED.names:
        app.command(name, rich_help_panel=heading)(_INSTALLED[name].load())
    else:
        _add_placeholder(app, name, name, heading)


def _add_placeholder(
    app: typer.Typer, name: str, full_name: str, heading: str | None = None
) -> None:
    app.command(
        name,
        help="Not installed: this is part of the server.",
        rich_help_panel=heading,
        add_help_option=False,
        context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
    )(lambda: _refuse(full_name))


def _refuse(command: str) -> NoReturn:
    raise RefusedError(
        f"`arena {command}` is part of the server, and only scopone-arena-sdk is installed. "
        "For the whole arena, run `pip uninstall scopone-arena-sdk`, then install scopone-arena "
        'from the top of the repository: `pip install .` or `pip install "git+URL"`.'
    )
