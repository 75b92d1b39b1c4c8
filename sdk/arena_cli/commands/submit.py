"""`arena submit`, and the commands about a hosted bot's versions and output."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import RejectedError
from arena_cli.commands.options import BotName, TournamentName
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, console, errors, narrate, print_json, say
from arena_core.base.phrases import command, count

if TYPE_CHECKING:
    from arena.bundles.packing import Packed
    from arena.values import Version

VersionName = Annotated[
    str, typer.Argument(metavar="BOT@N", help="A version; without @N, the bot's latest.")
]
_STAGES = {
    "queued": "Uploaded as {}. Waiting for a table.",
    "building": "Building.",
    "trying": "Built. Playing a trial match.",
}


def submit(
    ctx: typer.Context,
    bot: Annotated[
        Path, typer.Argument(metavar="BOT", help="A source file, a folder, a zip or a tar.gz.")
    ],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Its name within your team.")],
    wait: Annotated[bool, typer.Option(help="Follow its build and trial.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Upload a bot, for the arena to build, try and play."""
    from arena_cli.local.bot_argument import single_file_hint

    screen = errors if as_json else console

    def on_packed(packed: "Packed") -> None:
        size = f"{count(packed.files, 'file')}, {_size(packed.size)}"
        narrate(f"Packed {size}, for the runtime {packed.manifest.runtime}.", screen=screen)
        for line in packed.left_out:
            narrate(f"  left out: {line}", screen=screen)

    def on_change(version: "Version") -> None:
        if stage := _STAGES.get(version.state):
            narrate(stage.format(version), screen=screen)

    client = open_client(ctx)
    try:
        version = client.submit(bot, name=name, wait=wait, on_packed=on_packed, on_change=on_change)
    except RejectedError as error:
        raise RejectedError(f"{error}{single_file_hint(bot)}") from None
    if as_json:
        print_json(version)
    elif version.state == "passed":
        narrate(f"{version} has passed. {version.detail}", "green")
        say("This version plays wherever the bot is entered and entries are still open. Next:")
        say(f"  {command('challenge', version.bot, 'house/greedy')}")
        say(f"  {command('tournament', 'enter', 'NAME', version.bot)}")
    else:
        say(f"To see how it does: {command('bot', 'versions', version.bot)}")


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


def download(
    ctx: typer.Context,
    version: VersionName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.tar.gz")],
    as_json: JsonFlag = False,
) -> None:
    """Save one of your uploads."""
    saved = open_client(ctx).download_version(version, output)
    if as_json:
        print_json(saved)
    else:
        say(f"Saved {saved} in {output}")


def use(ctx: typer.Context, version: VersionName, as_json: JsonFlag = False) -> None:
    """Go back to one of your uploads."""
    chosen = open_client(ctx).use_version(version)
    if as_json:
        print_json(chosen)
    else:
        say(f"{chosen} plays wherever the bot is entered and entries are still open.")


def output(
    ctx: typer.Context,
    bot: BotName,
    tournament: TournamentName,
    round: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only this round.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what one of your hosted bots printed, and why it made its faults."""
    outputs = open_client(ctx).output(bot, tournament, round)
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
        say("It has printed nothing in the pairings that have ended. Old practice is not kept.")


def _row(v: "Version") -> list[object]:
    state = "current" if v.current else v.state
    return [
        v.number,
        state,
        v.runtime,
        _size(v.size),
        f"{v.received_at:%Y-%m-%d %H:%M}",
        v.sha256[:12],
    ]


def _size(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size / 2**10:,.1f} KB"
