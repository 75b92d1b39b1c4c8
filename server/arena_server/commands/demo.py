"""`arena demo`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from arena_cli.terminal.output import JsonFlag, console, errors, narrate, print_json, say
from arena_core.base.phrases import command, count
from arena_server.commands.settings import WebPort


def demo(
    format: Annotated[
        str, typer.Option(metavar="NAME", help="swiss, round-robin, adaptive, ladder or knockout.")
    ] = "swiss",
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the demo keeps its data and its log.")
    ] = Path("arena-demo"),
    serve: Annotated[
        bool, typer.Option("--serve", help="Serve the site, and keep it open afterwards.")
    ] = False,
    web_port: WebPort = 8080,
    as_json: JsonFlag = False,
) -> None:
    """Play a whole tournament on this machine."""
    from arena.settings import make_settings
    from arena.values import CONTEST_FORMATS
    from arena_cli.terminal.bracket import print_any_bracket
    from arena_cli.terminal.progress import follow
    from arena_cli.terminal.render import print_ratings, print_standings
    from arena_server.demo import DEMO_BOTS, demo_arena

    chosen = make_settings(format=format).format
    screen, log = errors if as_json else console, data / "demo.jsonl"
    tell = partial(narrate, screen=screen)
    tell("Starting an arena…")
    with demo_arena(data, web_port if serve else None) as arena:
        client = arena.client
        if serve:
            tell(f"Watch it in a browser at {arena.site}")
        tell(
            f"Connecting {len(DEMO_BOTS)} bots to {client.endpoint.address}, "
            "each from its own process:"
        )
        for entry in DEMO_BOTS:
            tell(f"  {entry.bot:20}{entry.about}")
        arena.connect_bots()
        tell("")
        name = follow(client, arena.start_tournament(chosen).name, screen).name
        details, standings = client.details(name), client.standings(name)
        listing = client.rating_list()
        matches = client.download_log(log, name)
        if as_json:
            results = {"standings": standings, "ratings": listing.ratings, "log": str(log)}
            print_json({"tournament": details.tournament, **results})
        else:
            print_any_bracket(client, details.tournament)
            print_standings(details, standings, suggest_play_off=False)  # its arena is ending
            say()
            print_ratings(listing)
            say(f"\nEvery card of the {count(matches, 'match')} is in {log}. Try next:")
            say(f"  {command('verify', str(log))}")
            if not serve:
                say("  arena demo --serve    # the same, with a site to watch it on")
            others = ", ".join(each for each in CONTEST_FORMATS if each != chosen)
            say(f"  arena demo --format … # {others}")
            say("  arena serve           # an arena of your own; it says how to enter a bot")
        if serve:
            tell(f"\nThe site stays open at {arena.site} until you press Ctrl-C.")
            arena.processes.wait_for_ctrl_c()
