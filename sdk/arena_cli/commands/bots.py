"""`arena bot …`: the list of bots, and a hosted bot's versions and output."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import InvalidError
from arena_cli.commands.housekeeping import delete_bot
from arena_cli.commands.options import (
    AsOf,
    BotName,
    Timezone,
    TournamentName,
    chosen_deadline,
    option,
)
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say
from arena_core.base.phrases import file_size

if TYPE_CHECKING:
    from arena.values import Version

app = typer.Typer(help="List the bots, and look after your uploads.", no_args_is_help=True)

VersionName = Annotated[
    str, typer.Argument(metavar="BOT@N", help="A version; without @N, the bot's latest.")
]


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


@app.command()
def versions(ctx: typer.Context, bot: BotName, as_json: JsonFlag = False) -> None:
    """List the uploads of one of your bots."""
    from arena_cli.terminal.render import print_table

    listed = open_client(ctx).versions(bot)
    if as_json:
        print_json(listed)
        return
    if not listed:
        say("It has no uploads. Send one with: arena submit BOT --name NAME")
        return
    print_table([">#", "State", "Runtime", ">Size", "Received (UTC)", "SHA-256"], map(_row, listed))
    if listed[-1].state == "failed":
        say(f"\n{listed[-1]} failed: {listed[-1].detail}")


@app.command()
def history(ctx: typer.Context, bot: BotName, as_json: JsonFlag = False) -> None:
    """Show which version of one of your bots was current when."""
    from arena_cli.terminal.render import print_table

    choices = open_client(ctx).version_history(bot)
    if as_json:
        print_json(choices)
    elif choices:
        rows = ([f"{c.at:%Y-%m-%d %H:%M:%S}", c.version, c.by or ""] for c in choices)
        print_table(["Current from (UTC)", "Version", "Chosen by"], rows)
    else:
        say("None of its uploads has passed.")


@app.command()
def download(
    ctx: typer.Context,
    output: Annotated[
        Path, option("PATH", "FILE.tar.gz, or a folder for --all.", "--output", "-o")
    ],
    version: Annotated[
        str | None, typer.Argument(metavar="BOT@N", help="A version; without @N, the bot's latest.")
    ] = None,
    current: Annotated[
        bool, typer.Option("--current", help="The version that plays, not the latest.")
    ] = False,
    everyone: Annotated[
        bool, typer.Option("--all", help="Staff: every team's bot, unpacked in a folder each.")
    ] = False,
    as_of: AsOf = None,
    timezone: Timezone = None,
    as_json: JsonFlag = False,
) -> None:
    """Save one of your uploads, or every team's source."""
    from arena_cli.commands.download_all import download_all

    if everyone == (version is not None):
        raise InvalidError("name one version, or give --all.")
    if version is None:
        download_all(open_client(ctx), output, chosen_deadline(as_of, timezone)[0], as_json)
        return
    if as_of:
        raise InvalidError("--as-of goes with --all. For one bot, see: arena bot history BOT")
    saved = open_client(ctx).download_version(version, output, current=current)
    if as_json:
        print_json(saved)
        return
    which = (
        "" if "@" in version else ", the current version," if current else ", the latest upload,"
    )
    say(f"Saved {saved}{which} in {output}")
    if which and not saved.current:
        say("It is not the version that plays. For that one, add --current.")


@app.command()
def use(ctx: typer.Context, version: VersionName, as_json: JsonFlag = False) -> None:
    """Go back to one of your uploads."""
    chosen = open_client(ctx).use_version(version)
    if as_json:
        print_json(chosen)
    else:
        say(f"{chosen} plays wherever the bot is entered and entries are still open.")


@app.command()
def output(
    ctx: typer.Context,
    bot: BotName,
    tournament: TournamentName,
    round: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only this round.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what one of your hosted bots printed, and why it made its faults."""
    client = open_client(ctx)
    outputs = client.output(bot, tournament, round)
    if as_json:
        print_json(list(outputs))
        return
    each = None
    for each in outputs:
        first, last = each.boards[0], each.boards[-1]
        boards = f"board {first}" if first == last else f"boards {first}–{last}"
        say(f"── round {each.round}, {boards}, half {each.half}, seat {each.seat}", "bold")
        say(each.text.replace("\r\n", "\n").expandtabs().rstrip("\n"))
    if each is None:
        say("It has printed nothing in the pairings that have ended. Old output is not kept.")
        if client.tournament(tournament).settings.embargo:
            say("Under embargo, or in a grading, a pairing's output shows only with its result.")


app.command("delete")(delete_bot)


def _row(v: "Version") -> list[object]:
    state = "current" if v.current else v.state
    return [
        v.number,
        state,
        v.runtime,
        file_size(v.size),
        f"{v.received_at:%Y-%m-%d %H:%M}",
        v.sha256[:12],
    ]
