"""`arena replay`."""

import json
import sys
from collections.abc import Iterable
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import InvalidError
from arena.files import replacing
from arena.plain import to_plain
from arena_cli.commands.options import option
from arena_cli.terminal.output import JsonFlag, console, errors, print_json, remark, say, warn
from arena_core.base.phrases import command, count

if TYPE_CHECKING:
    from rich.console import RenderableType

    from arena_cli.replay.log_search import LoggedMatch
    from arena_cli.replay.steps import Replay, ReplayStep


def replay(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="A match log, plain or gzip.")],
    match: Annotated[str | None, option("ID", "A match's id, or its number in the list.")] = None,
    seat: Annotated[int | None, option("N", "Show only what this seat knew.", min=0, max=3)] = None,
    bot: Annotated[
        str | None, option("BOT", "Give it that seat's turns; show where it differs.", "--bot")
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Mark mistakes, and show what each move was worth.")
    ] = False,
    deal: Annotated[int | None, option("N", "Start at this deal.", min=1)] = None,
    play: Annotated[int | None, option("N", "Start at this play of the deal.", min=1)] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Print the whole match, as in a pipe.")
    ] = False,
    html: Annotated[Path | None, option("FILE", "Save it as a page for a browser.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Step through a logged match, or see how a bot would have played one of its seats."""
    from arena_cli.replay.log_search import find_match
    from arena_cli.replay.move_review import require_engine
    from arena_cli.replay.report import as_data

    if html and (seat is not None or bot is not None):
        raise InvalidError(
            "--html saves the match as logged, with every hand: leave out --seat and --bot. "
            "The page itself offers each seat's view."
        )
    if bot is not None and seat is None:
        raise InvalidError("--bot needs the seat whose turns it gets: add --seat 0, 1, 2 or 3.")
    place = (deal or 1, play or 1) if deal or play else None
    if place and (html or as_json):
        raise InvalidError("--html and --json give the whole match: leave out --deal and --play.")
    if review:
        require_engine()
    found = find_match(log, match)
    if found is None and (bot is not None or html or review or place):
        listing = command("replay", str(log))
        raise InvalidError(f"{log} has several matches: add --match. To list them, run: {listing}")
    if found is None:
        _list_matches(log, as_json)
    elif html:
        _save_page(found, html, review, as_json)
    elif as_json:
        print_json(as_data(_build_replay(found, seat, bot, review, own_stdout=False)))
    else:
        shown = _build_replay(found, seat, bot, review, own_stdout=sys.stdout.isatty())
        _show(shown, _step_at(shown, *place) if place else None, plain)


def _save_page(found: "LoggedMatch", path: Path, review: bool, as_json: bool) -> None:
    from arena_cli.replay.report import review_data
    from arena_core.match_log.lines import match_data
    from arena_core.viewer import standalone_html

    if path.exists() and path.samefile(found.path):
        raise InvalidError(f"{path} is the log itself: give --html another name, like match.html.")
    shown = _build_replay(found, None, None, review, own_stdout=False)
    record = shown.record
    reviews = {(s.deal, s.number): review_data(s.review) for s in shown.steps if s.review}
    with replacing(path) as file:
        file.write(standalone_html(match_data(record), reviews).encode(errors="replace"))
    if as_json:
        print_json({"file": str(path), "match": record.plan.id})
    else:
        say(f"Saved match {record.plan.id} in {path}. Open it in a browser.")


def _build_replay(
    found: "LoggedMatch", seat: int | None, bot: str | None, review: bool, *, own_stdout: bool
) -> "Replay":
    """Unless it has its `own_stdout`, what a bot prints is kept out of the report."""
    from arena_cli.replay.steps import BotAnswers, Replay, replayed_deals

    record = found.record()
    answers: BotAnswers = {}
    if bot is not None and seat is not None:
        from arena_cli.local.prepared_bot import prepare
        from arena_cli.replay.bot_answers import answers_of

        with redirect_stdout(sys.stdout if own_stdout else sys.stderr):
            answers = answers_of(prepare(bot, remark), record, seat, found.timing())
    reviewed_seats = [each for each in range(4) if review and seat in (None, each)]
    with errors.status("Reviewing") if review else nullcontext():
        deals = tuple(replayed_deals(record, answers, reviewed_seats))
    return Replay(record, deals, seat, bot, review)


def _step_at(shown: "Replay", deal: int, play: int) -> "ReplayStep":
    if deal > len(shown.deals):
        raise InvalidError(f"There is no deal {deal}: it has {count(len(shown.deals), 'deal')}.")
    steps = shown.deals[deal - 1].steps
    if play > len(steps):
        raise InvalidError(f"There is no play {play}: deal {deal} has {count(len(steps), 'play')}.")
    return steps[play - 1]


def _show(shown: "Replay", start: "ReplayStep | None", plain: bool) -> None:
    from arena_cli.replay.report import differences, whole_match
    from arena_cli.replay.screen import ReplayCursor, browse, fits

    at_a_terminal = sys.stdin.isatty() and sys.stdout.isatty() and not console.is_dumb_terminal
    stepping = at_a_terminal and not plain and bool(shown.deals)
    cursor = ReplayCursor(shown, start, ascii_only=console.options.ascii_only)
    if stepping and fits():
        browse(cursor)
    else:
        _print([cursor.page()] if start else whole_match(shown))
        if stepping:
            warn("To step through the match, make the window at least 80 by 24.")
    _print(differences(shown))


def _print(parts: Iterable["RenderableType"]) -> None:
    from rich.text import Text

    for part in parts:
        console.print(part, soft_wrap=isinstance(part, Text))


def _list_matches(log: Path, as_json: bool) -> None:
    """Prints each as it is read, so that a log of any size can be listed."""
    from arena.printable import printable
    from arena_cli.replay.log_search import logged_matches

    summaries = (found.summary() for found in logged_matches(log))
    if as_json:
        for each in summaries:
            sys.stdout.write(f"{'[' if each.number == 1 else ','}\n  {json.dumps(to_plain(each))}")
        sys.stdout.write("\n]\n")
        return
    say(f"{'#':>4}  {'id':16} {'score':5}  side 0 v side 1", "bold")
    for each in summaries:
        notes = ["forfeit"] * each.forfeit + [count(each.faults, "fault")] * bool(each.faults)
        sides = " v ".join(each.entrants) + (f"  ({', '.join(notes)})" if notes else "")
        score = f"{each.score[0]:2}-{each.score[1]:<2}"
        print(printable(f"{each.number:4}  {each.id:16} {score}  {sides}", keep=""))
    say(f"\nChoose one by its number or id: {command('replay', str(log), flags=['--match', '1'])}")
