"""`arena standings`, `arena ratings` and `arena logs`."""

import dataclasses
import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.errors import InvalidError
from arena.files import replacing
from arena_cli.commands import options
from arena_cli.commands.options import option
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, errors, print_json, say
from arena_core.base.phrases import command, count
from arena_core.base.spreadsheet import to_csv, to_csv_file


def standings(
    ctx: typer.Context,
    name: options.TournamentName,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    output: Annotated[Path | None, option("FILE", "Save that CSV.", "-o", "--output")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a tournament's standings, with the tie-breaks."""
    from arena.values import Standing
    from arena_cli.terminal.bracket import print_any_bracket
    from arena_cli.terminal.render import print_standings

    if as_json and (as_csv or output):
        raise InvalidError("choose one of --json and --csv; -o saves CSV.")
    client = open_client(ctx)
    ranked = client.standings(name)
    headings = [field.name for field in dataclasses.fields(Standing)]
    rows = [headings, *map(dataclasses.astuple, ranked)]
    if as_json:
        print_json(ranked)
    elif output:
        with replacing(output) as file:
            file.write(to_csv_file(rows))
        say(f"Saved the standings of {count(len(ranked), 'entrant')} in {output}")
    elif as_csv:
        sys.stdout.buffer.write(to_csv(rows).encode())
        sys.stdout.buffer.flush()
    else:
        print_any_bracket(client, client.tournament(name))
        print_standings(client.details(name), ranked)


def ratings(
    ctx: typer.Context,
    history: Annotated[str | None, option("BOT", "One bot's rating after each round.")] = None,
    rules: options.RuleSet = None,
    target: options.Target = None,
    hand_size: options.HandSize = None,
    take_all: options.TakeAll = None,
    figure_sums: options.FigureSums = None,
    must_capture: options.MustCapture = None,
    partner: Annotated[
        str | None, option("BOT", "The pool in which this bot partnered all.")
    ] = None,
    anchor: Annotated[
        str | None, option("BOT", "Hold this bot at 1500, such as house/greedy.")
    ] = None,
    current: Annotated[
        bool, typer.Option("--current", help="Only each hosted bot's current version.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show Elo ratings with their 95% intervals.

    Each rule set and partner has its own pool. The default is that of the latest tournament.
    """
    from arena_cli.terminal.render import print_history, print_ratings

    if history is not None and (anchor is not None or current):
        raise InvalidError(
            "--history shows ratings as they were recorded. Leave out --anchor and --current."
        )
    client, chosen = open_client(ctx), options.chosen_rules(ctx)
    if history is None:
        listing = client.rating_list(chosen, partner, anchor=anchor, current=current)
        if as_json:
            print_json(listing.ratings)
        else:
            print_ratings(listing)
        return
    points = client.rating_history(history)
    if chosen or partner:
        pool = client.rating_list(chosen, partner).pool
        points = [point for point in points if point.pool == pool]
    if as_json:
        print_json(points)
    elif points:
        print_history(points)
    else:
        say(f"{history} has finished no rated round{' in that pool' if chosen or partner else ''}.")


def logs(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A tournament.")] = None,
    bot: Annotated[str | None, option("BOT", "Only this bot's matches.")] = None,
    match: Annotated[str | None, option("ID", "Only this match.")] = None,
    round: Annotated[int | None, option("N", "Only this round of NAME.", min=1)] = None,
    output: Annotated[
        Path | None, option("FILE", "Gzip if .gz. Default: stdout.", "-o", "--output")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Download match logs, as JSON Lines."""
    from arena_cli.terminal.progress import match_bar

    if not (name or bot or match):
        raise InvalidError("say which matches: a tournament's NAME, --bot BOT or --match ID.")
    client = open_client(ctx)
    if output is None or str(output) == "-":
        if sys.stdout.isatty() and not (match or output):
            raise InvalidError("a log is too long for a terminal. Add -o FILE.jsonl, or pipe it.")
        client.write_log(sys.stdout.buffer, name, bot=bot, match_id=match, round=round)
        sys.stdout.buffer.flush()
        return
    with match_bar(errors) as bar:
        task = bar.add_task("Downloading", total=1, visible=False)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, visible=True)

        matches = client.download_log(
            output, name, bot=bot, match_id=match, round=round, on_progress=advance
        )
    if as_json:
        print_json({"file": str(output), "matches": matches})
    else:
        say(f"Saved {count(matches, 'match')} in {output}")
        say(f"To check the log: {command('verify', str(output))}")
