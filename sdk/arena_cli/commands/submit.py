"""`arena submit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import RejectedError
from arena_cli.commands import options
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, console, errors, narrate, print_json, say
from arena_core.base.phrases import command, count, file_size

if TYPE_CHECKING:
    from arena.bundles.packing import Packed
    from arena.client import Client
    from arena.values import Version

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
    tournament: Annotated[
        str | None,
        options.option("TOURNAMENT", "Try it under that one's rules and clock.", "--for"),
    ] = None,
    move_ms: options.ServerMoveMs = None,
    bank_ms: options.ServerBankMs = None,
    margin_ms: options.MarginMs = None,
    clock: options.Clock = None,
    startup_ms: options.StartupMs = None,
    fixed_pace: options.FixedPace = None,
    wait: Annotated[bool, typer.Option(help="Follow its build and trial.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Upload a bot, for the arena to build, try and play."""
    from arena_cli.local.bot_argument import single_file_hint

    screen = errors if as_json else console

    def on_packed(packed: "Packed") -> None:
        size = f"{count(packed.files, 'file')}, {file_size(packed.size)}"
        narrate(f"Packed {size}, for the runtime {packed.manifest.runtime}.", screen=screen)
        for line in packed.left_out:
            narrate(f"  left out: {line}", screen=screen)

    def on_change(version: "Version") -> None:
        if version.state == "queued" and version.detail:
            narrate(f"It is stored, but its trial must wait: {version.detail}", screen=screen)
        elif stage := _STAGES.get(version.state):
            narrate(stage.format(version), screen=screen)

    client = open_client(ctx)
    try:
        version = client.submit(
            bot,
            name=name,
            wait=wait,
            tournament=tournament,
            on_packed=on_packed,
            on_change=on_change,
            on_note=lambda text: narrate(text, screen=screen),
            **options.chosen_clock(ctx),
        )
    except RejectedError as error:
        raise RejectedError(f"{error}{single_file_hint(bot)}") from None
    if as_json:
        print_json(version)
    elif version.state == "passed":
        narrate(f"{version} has passed. {version.detail}", "green")
        say("This version plays wherever the bot is entered and entries are still open. Next:")
        say(f"  {command('challenge', version.bot, 'house/greedy')}")
        _advise_entry(client, version.bot, tournament)
    else:
        say(f"To see how it does: {command('bot', 'versions', version.bot)}")


def _advise_entry(client: "Client", bot: str, wanted: str | None) -> None:
    from arena_core.formats.field_words import takes_entries

    if wanted:
        found = [client.tournament(wanted)]
    elif entering := list(filter(takes_entries, client.tournaments())):
        found = [t for t in entering if not (t.settings.invite_only or t.settings.qualify_from)]
    else:
        return
    automatic = [t.event or t.name for t in found if t.settings.auto_enter]
    by_hand = [t.event or t.name for t in found if not t.settings.auto_enter]
    if by_hand or not automatic:
        say(f"  {command('tournament', 'enter', by_hand[0] if len(by_hand) == 1 else 'NAME', bot)}")
    if automatic:
        names = ", ".join(automatic)
        say(f"Unless your team has entered another bot, its latest upload plays in: {names}")
