"""`arena bot list`."""

from typing import Annotated

import typer

from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say

app = typer.Typer(help="List the bots, and look after your uploads.", no_args_is_help=True)


@app.command("list")
def list_bots(
    ctx: typer.Context,
    team: Annotated[str | None, typer.Option(metavar="NAME", help="Only this team's.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the bots, and say which are online."""
    from arena_cli.terminal.render import print_table

    bots = open_client(ctx).bots(team)
    if as_json:
        print_json(bots)
    elif bots:
        rows = ([b.bot, b.kind, "yes" if b.online else "no", b.capacity or ""] for b in bots)
        print_table(["Bot", "Kind", "Online", ">Capacity"], rows)
    else:
        say("No bots yet. Connect one: arena connect my_bot.py --name mine")
