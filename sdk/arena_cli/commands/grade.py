"""`arena grade`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.errors import InvalidError
from arena_cli.commands import options
from arena_cli.commands.options import option
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, console, errors, narrate, print_json, say
from arena_core.base.phrases import command, count, moment

_NOT_SETTINGS = ("against", "more", "name", "resume", "output", "as_json", "as_of", "timezone")
_BOARDS = 100


def grade(
    ctx: typer.Context,
    against: Annotated[
        list[str] | None, option("BOT...", "The baselines: house bots, or the organiser's uploads.")
    ] = None,
    more: Annotated[
        list[str] | None, typer.Argument(metavar="BOT", help="Further baselines.")
    ] = None,
    boards: Annotated[
        int | None, option("N", f"Boards against each baseline. Default: {_BOARDS}.", min=1)
    ] = None,
    as_of: options.AsOf = None,
    timezone: options.Timezone = None,
    output: Annotated[Path | None, option("FILE", "Default: NAME.csv.", "-o", "--output")] = None,
    name: Annotated[str | None, option("NAME", "Default: grading- and the date.", "--name")] = None,
    resume: Annotated[
        str | None, option("NAME", "Wait for a grading that was started, and save its grades.")
    ] = None,
    rules: options.RuleSet = None,
    target: options.Target = None,
    hand_size: options.HandSize = None,
    take_all: options.TakeAll = None,
    figure_sums: options.FigureSums = None,
    must_capture: options.MustCapture = None,
    move_ms: options.ServerMoveMs = None,
    bank_ms: options.ServerBankMs = None,
    margin_ms: options.MarginMs = None,
    clock: options.Clock = None,
    startup_ms: options.StartupMs = None,
    fixed_pace: options.FixedPace = None,
    partner: Annotated[str | None, option("BOT", "A house bot to partner everyone.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Play every team's hosted bot against baselines, and save the grades."""
    from arena_cli.commands.grade_file import check_writable, print_grades, save_grades
    from arena_cli.terminal.progress import follow

    # Each other parameter is named for the setting that it gives.
    given = {k: v for k, v in ctx.params.items() if k not in _NOT_SETTINGS and v is not None}
    if resume and (against or more or given or name or as_of):
        raise InvalidError("a grading keeps its settings. With --resume, give only -o.")
    if not (resume or against):
        raise InvalidError("name the baselines, as in: --against house/random house/greedy")
    check_writable(output or Path("grades.csv"))
    client, screen = open_client(ctx), errors if as_json else console
    if resume is None:
        deadline, zone = options.chosen_deadline(as_of, timezone)
        chosen = {"boards": _BOARDS, "as_of": deadline, "timezone": zone} | given
        started = client.start_grading(*against or (), *more or (), name=name, **chosen)
        resume, s = started.name, started.settings
        again = [f"--resume={resume}", *(["-o", str(output)] if output else [])]
        narrate(
            f"Grading each team's bot as of {moment(s.as_of or started.created_at, zone)}: "
            f"{count(s.boards, 'board')} against each of {', '.join(s.against)}.\n"
            f"It goes on if you leave. To come back: {command('grade', flags=again)}",
            screen=screen,
        )
    ended = follow(client, resume, screen, client.watch_grading)
    grades = client.grades(ended.name)
    path = save_grades(output, ended, grades)
    if as_json:
        print_json({"tournament": ended, "grades": grades, "file": str(path)})
    else:
        print_grades(ended, grades)
        graded = sum(each.overall is not None for each in grades)
        say(f"\nGraded {graded:,} of {count(len(grades), 'team')}. The grades are in {path}")
