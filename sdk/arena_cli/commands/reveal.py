"""`arena tournament reveal`, and the organiser's wait for it."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import UnavailableError
from arena_cli.commands.options import TournamentName
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, console, errors, narrate, print_json, say
from arena_core.base.phrases import command

if TYPE_CHECKING:
    from arena.client import Client

_POLL_S = 0.5


def reveal(
    ctx: typer.Context,
    name: TournamentName,
    rest: Annotated[bool, typer.Option("--all", help="Reveal every tie that is left.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Uncover the next tie of a knockout that was played under embargo."""
    from arena_cli.terminal.bracket import print_bracket
    from arena_core.formats.knockout_words import outcome, tie_name

    client = open_client(ctx)
    ties = client.reveal(name, rest=rest)
    if as_json:
        print_json(ties)
        return
    bracket = client.bracket(name)
    print_bracket(bracket)
    say()
    for tie in ties:
        narrate(f"{tie_name(bracket, tie)}: {outcome(tie)}", "bold")
    coming = next((tie for tie in bracket.ties if tie.state and not tie.winner), None)
    if coming and coming.top and coming.bottom:
        narrate(f"Next: {coming.top.bot} against {coming.bottom.bot}.")
    else:
        say(f"That was the last tie. See: {command('standings', name)}")


def wait_until_played(client: "Client", name: str, as_json: bool) -> None:
    """Tells how far play has got, but no result."""
    told, screen = "", errors if as_json else console
    while True:
        try:
            embargo, t = client.embargo(name), client.tournament(name)
            if embargo.ready or t.state.over:
                break
            news = f"{name} is playing round {embargo.round} of {t.rounds}, under embargo."
            news = f"Waiting: {embargo.reason}" if embargo.reason else news * bool(embargo.round)
        except UnavailableError as error:
            news = f"Waiting for the server: {error}"
        if news and news != told:
            narrate(told := news, screen=screen)
        time.sleep(_POLL_S)
    if as_json:
        print_json({"tournament": t, "standings": client.standings(name)})
    elif embargo.ready:
        say(f"{name} is played out. Uncover each tie: {command('tournament', 'reveal', name)}")
    else:
        say(f"{name} is {t.state}.")
