"""`arena play`."""

import shlex
from typing import Annotated

import typer

from arena.errors import InvalidError
from arena_cli.commands import options
from arena_cli.terminal.output import console, narrate, remark, say, warn
from arena_core.base.phrases import command


def play(
    ctx: typer.Context,
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BOT",
            help="One bot for all three seats; or the one after you, your partner, and the one "
            "before you. Default: house/greedy.",
        ),
    ] = None,
    seat: Annotated[int, typer.Option(min=0, max=3, metavar="N", help="Yours; 0 leads.")] = 0,
    rules: options.RuleSet = None,
    target: options.Target = None,
    hand_size: options.HandSize = None,
    take_all: options.TakeAll = None,
    figure_sums: options.FigureSums = None,
    must_capture: options.MustCapture = None,
    move_ms: options.MoveMs = 1000,
    bank_ms: options.BankMs = 5000,
    margin_ms: options.MarginMs = None,
    startup_ms: options.StartupMs = None,
    seed: options.Seed = None,
    log: options.LogFile = None,
) -> None:
    """Play a match yourself, with three bots. You have no clock."""
    from arena_cli.commands.log_file import bot_hash, check_log, writing_log
    from arena_cli.local.prepared_bot import prepare
    from arena_cli.local.seeds import board_seed
    from arena_cli.play.match import play_with
    from arena_core.match_log.lines import local_match_line
    from scopone import Rules

    chosen = options.chosen_rules(ctx) or Rules()
    names = bots or ["house/greedy"]
    if len(names) not in (1, 3):
        raise InvalidError(
            f"give one bot or three, not {len(names)}: "
            "the one after you, your partner, and the one before you."
        )
    check_log(log, names)
    ready = {name: prepare(name, remark) for name in dict.fromkeys(names)}
    seated = {(seat + 1 + n) % 4: names[n % len(names)] for n in range(3)}
    others = {number: ready[name] for number, name in seated.items()}
    by_name = {name: bot_hash(name) for name in ready if log}
    hashes = {number: by_name.get(name) for number, name in seated.items()}
    seed, timing = options.chosen_seed(seed), options.local_timing(ctx)

    narrate(f"You are seat {seat}, and your partner is seat {(seat + 2) % 4}. Rules: {chosen}.")
    narrate("Type a move's number or its card; help for more; quit to leave.\n")
    played = play_with(others, chosen, board_seed(seed), timing, console)
    with writing_log(log) as write:
        write(local_match_line(played.record, timing, [hashes.get(n) for n in range(4)]))

    if played.left:
        say("You left the table, which forfeits the match.")
    for number, report in played.fault_reports:
        warn(f"seat {number}, {report.kind}: {report.detail}\n{report.output}".rstrip())
    say(f"For the same cards again, use --seed {shlex.quote(seed)}")
    if log:
        say(f"To see every hand, run: {command('replay', str(log))}")
    if played.interrupted:
        raise KeyboardInterrupt
