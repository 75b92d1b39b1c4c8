"""`arena review`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from arena_cli.commands.options import option
from arena_cli.terminal.output import JsonFlag, errors, print_json, warn
from arena_core.base.phrases import count


def review(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="A match log, plain or gzip.")],
    bot: Annotated[str | None, option("NAME", "Review only this bot's moves.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find the moves in a log that cost the most points, and what would have been better."""
    from arena_cli.replay.log_search import logged_matches
    from arena_cli.replay.move_review import require_engine
    from arena_cli.replay.review_report import as_data, print_review
    from arena_cli.replay.review_totals import LogReview, bots_named
    from arena_cli.terminal.progress import match_bar

    require_engine()
    with errors.status("Reading the log"):
        seatings = Counter(found.seats() for found in logged_matches(log))
    names = list(dict.fromkeys(name for seats in seatings for name in seats))
    totals = LogReview(names if bot is None else bots_named(bot, names))
    matches = sum(times for seats, times in seatings.items() if totals.bots.keys() & seats)
    try:
        with match_bar(errors) as bar:
            task = bar.add_task("Reviewing", total=matches)
            for found in logged_matches(log):
                totals.add(found)
                bar.update(task, completed=totals.matches)
    except KeyboardInterrupt:
        if not totals.matches:
            raise
        warn(f"Stopped after {totals.matches:,} of {count(matches, 'match')}.")
    if as_json:
        print_json(as_data(totals, log))
    else:
        print_review(totals, log)
    if totals.matches < matches:
        raise typer.Exit(130)
