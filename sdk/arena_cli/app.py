"""Every command, under its name."""

from collections.abc import Callable
from typing import Final

import typer

from arena_server.cli import bots, login, results, runtime, submit, team, tournament
from arena_server.cli.access import global_options
from arena_server.cli.backup import backup, restore
from arena_server.cli.check import check
from arena_server.cli.connect import connect
from arena_server.cli.demo import demo
from arena_server.cli.doctor import doctor
from arena_server.cli.health import health
from arena_server.cli.init import init
from arena_server.cli.match import match
from arena_server.cli.play import play
from arena_server.cli.replay import replay
from arena_server.cli.sections import Sections
from arena_server.cli.serve import serve
from arena_server.cli.status import status
from arena_server.cli.verify import verify
from arena_server.cli.worker import worker

app = typer.Typer(
    cls=Sections,
    callback=global_options,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_SECTIONS: Final[dict[str, list[Callable[..., None]]]] = {
    "Write a bot, with no server": [init, check, match, replay, play],
    "Compete": [login.login, submit.submit, connect, tournament.challenge, login.logout, bots.app],
    "Organise": [demo, serve, team.app, tournament.app],
    "Follow the results": [results.standings, results.ratings, results.logs, verify],
    "Look after a server": [status, health, doctor, worker, backup, restore, runtime.app],
}
_GROUPS: Final = {
    bots.app: "bot",
    team.app: "team",
    tournament.app: "tournament",
    runtime.app: "runtime",
}

for about_uploads in (submit.versions, submit.download, submit.use, submit.output):
    bots.app.command()(about_uploads)
for heading, commands in _SECTIONS.items():
    for command in commands:
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=_GROUPS[command], rich_help_panel=heading)
        else:
            app.command(rich_help_panel=heading)(command)
