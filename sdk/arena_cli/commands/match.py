"""`arena match`."""

import math
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

import typer

from arena.errors import ArenaError, InvalidError
from arena_cli.commands import options
from arena_cli.commands.options import option
from arena_cli.terminal.output import JsonFlag, print_json, remark

if TYPE_CHECKING:
    from arena_cli.match.head_to_head import HeadToHead
    from arena_cli.match.report import BoardSamples
    from arena_core.ratings.sprt import Sprt

_BOARDS: Final = 100
_CAP: Final = 10_000
_MARGIN: Final = 1.0
_INTERRUPTED: Final = 130


def match(
    ctx: typer.Context,
    first: Annotated[str, typer.Argument(metavar="A", help=options.BOT_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help="The bot to compare it with.")],
    boards: Annotated[
        int | None,
        option("N", f"Two matches each. Default: {_BOARDS}, or up to {_CAP:,} with --sprt.", min=1),
    ] = None,
    sprt: Annotated[
        bool, typer.Option("--sprt", help="Stop as soon as it is known whether A is better.")
    ] = False,
    margin: Annotated[
        float | None, option("POINTS", "The gain a board that --sprt must not miss. Default: 1.")
    ] = None,
    seed: options.Seed = None,
    log: options.LogFile = None,
    jobs: Annotated[
        int | None, option("N", "Matches at once. Default: one for each core.", min=1, max=1024)
    ] = None,
    show_output: Annotated[
        bool, typer.Option("--show-output", help="Show what the bots print.")
    ] = False,
    move_ms: options.MoveMs = 1000,
    bank_ms: options.BankMs = 5000,
    margin_ms: options.MarginMs = None,
    startup_ms: options.StartupMs = None,
    rules: options.RuleSet = None,
    target: options.Target = None,
    hand_size: options.HandSize = None,
    take_all: options.TakeAll = None,
    figure_sums: options.FigureSums = None,
    must_capture: options.MustCapture = None,
    as_json: JsonFlag = False,
) -> None:
    """Find out whether bot A is better than bot B."""
    from arena_cli.commands.log_file import bot_hash, check_log
    from arena_cli.local.prepared_bot import prepare
    from arena_cli.match.display import print_heading, print_report
    from arena_cli.match.head_to_head import HeadToHead
    from arena_cli.match.report import report_of
    from arena_core.base.process_pool import cores
    from arena_core.ratings.sprt import Sprt
    from scopone import Rules

    _check_margin(margin, sprt)
    check_log(log, (first, second))
    head_to_head = HeadToHead(
        rules=options.chosen_rules(ctx) or Rules(),
        bots=(prepare(first, remark), prepare(second, remark)),
        timing=options.local_timing(ctx),
        seed=options.chosen_seed(seed),
        boards=boards or (_CAP if sprt else _BOARDS),
        keep_log=log is not None,
        hashes=(bot_hash(first), bot_hash(second)) if log else (None, None),
        keep_output=show_output,
    )
    test = Sprt(margin or _MARGIN, head_to_head.swing) if sprt else None
    if not as_json:
        print_heading(head_to_head)

    started_s = time.monotonic()
    totals, ending = _play(head_to_head, test, jobs or cores(), log)
    if totals.margins.count:
        seconds = time.monotonic() - started_s
        report = report_of(
            head_to_head, totals, test, seconds=seconds, interrupted=ending is not None
        )
        if as_json:
            print_json(report)
        else:
            print_report(report, log)
    if isinstance(ending, ArenaError):
        raise ending
    if ending:
        if not totals.margins.count:
            remark("Interrupted before any board was finished.")
        raise typer.Exit(_INTERRUPTED)


def _check_margin(margin: float | None, sprt: bool) -> None:
    if margin is not None and not sprt:
        raise InvalidError("--margin belongs to the sequential test. Add --sprt.")
    if margin is not None and not 0 < margin < math.inf:
        raise InvalidError(f"--margin is points a board, above 0, such as 0.5; not {margin:g}.")


def _play(
    head_to_head: "HeadToHead", test: "Sprt | None", jobs: int, log: Path | None
) -> tuple["BoardSamples", KeyboardInterrupt | ArenaError | None]:
    """What was played, and what cut it short, if anything did."""
    from arena_cli.commands.log_file import writing_log
    from arena_cli.match.display import watching
    from arena_cli.match.match_pool import play_boards
    from arena_cli.match.report import BoardSamples
    from arena_core.ratings.sprt import SprtVerdict

    totals = BoardSamples()
    try:
        with (
            writing_log(log) as write,
            closing(play_boards(head_to_head, jobs)) as boards,
            watching(head_to_head, test) as show,
        ):
            for board in boards:
                totals = totals.plus(board)
                write(board[0].log_line + board[1].log_line)
                show(board, totals)
                if test and test.verdict(totals.margins) is not SprtVerdict.UNDECIDED:
                    break
    except (KeyboardInterrupt, ArenaError) as ending:
        return totals, ending
    return totals, None
