"""Every command, under its name."""

from collections.abc import Callable
from typing import Final

import typer

from arena_cli.commands import (
    assistant,
    bots,
    login,
    results,
    runtime,
    site,
    submit,
    team,
    tournament,
)
from arena_cli.commands.check import check
from arena_cli.commands.connect import connect
from arena_cli.commands.grade import grade
from arena_cli.commands.health import health
from arena_cli.commands.help_sections import SectionedHelp
from arena_cli.commands.housekeeping import acts, prune
from arena_cli.commands.init import init
from arena_cli.commands.match import match
from arena_cli.commands.play import play
from arena_cli.commands.replay import replay
from arena_cli.commands.review import review
from arena_cli.commands.server_options import global_options
from arena_cli.commands.server_plugin import add_server_command
from arena_cli.commands.status import status
from arena_cli.commands.verify import verify

app = typer.Typer(
    cls=SectionedHelp,
    callback=global_options,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# A command given by name is the server's.
_SECTIONS: Final[dict[str, list[Callable[..., None] | str]]] = {
    "Write a bot, with no server": [init, check, match, review, replay, play],
    "Compete": [login.login, submit.submit, connect, tournament.challenge, login.logout, bots.app],
    "Organise": ["demo", "serve", team.app, assistant.app, tournament.app, grade, site.app],
    "Follow the results": [results.standings, results.ratings, results.logs, verify],
    "Look after a server": [
        status,
        health,
        "doctor",
        "worker",
        "backup",
        "restore",
        prune,
        acts,
        runtime.app,
    ],
}
_GROUPS: Final = {
    assistant.app: "assistant",
    bots.app: "bot",
    site.app: "site",
    team.app: "team",
    tournament.app: "tournament",
    runtime.app: "runtime",
}

for heading, commands in _SECTIONS.items():
    for command in commands:
        if isinstance(command, str):
            add_server_command(app, command, heading)
        elif isinstance(command, typer.Typer):
            app.add_typer(command, name=_GROUPS[command], rich_help_panel=heading)
        else:
            app.command(rich_help_panel=heading)(command)
