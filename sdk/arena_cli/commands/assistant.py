"""`arena assistant …`."""

from datetime import datetime
from typing import Annotated

import typer

from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say

app = typer.Typer(help="Let others read teams' work and run tournaments.", no_args_is_help=True)

AssistantName = Annotated[str, typer.Argument(metavar="NAME", help="The assistant.")]


@app.command()
def add(ctx: typer.Context, name: AssistantName, as_json: JsonFlag = False) -> None:
    """Add an assistant, and print its token.

    An assistant can see and download teams' work, and run tournaments. It can't delete anything,
    change a team's work, or manage teams or assistants. Its acts are published under its name.
    """
    added = open_client(ctx).add_assistant(name)
    if as_json:
        print_json(added)
    else:
        say(f"Added {added.name}. Give them this token, which is shown only now:\n")
        say(f"  {added.token}\n\nWith it, they run: arena login --server HOST:PORT")


@app.command("list")
def list_assistants(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the assistants, revoked ones included."""
    from arena_cli.terminal.render import print_table

    assistants = open_client(ctx).assistants()
    if as_json:
        print_json(assistants)
    elif assistants:
        rows = (
            [
                a.name,
                _day(a.added_at),
                f"revoked {_day(a.revoked_at)}" if a.revoked_at else "active",
            ]
            for a in assistants
        )
        print_table(["Assistant", "Added", "Status"], rows)
    else:
        say("No assistants yet. Add one: arena assistant add NAME")


@app.command()
def revoke(ctx: typer.Context, name: AssistantName, as_json: JsonFlag = False) -> None:
    """End an assistant's token, and sign it out of the site."""
    revoked = open_client(ctx).revoke_assistant(name)
    if as_json:
        print_json(revoked)
    else:
        say(f"The token of {revoked.name} no longer works.")


def _day(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d}"
