"""`arena match`."""

import math
from typing import TYPE_CHECKING, Annotated, Final

import typer

from arena.errors import ArenaError, InvalidError
from arena_cli.commands import options
from arena_cli.commands.options import option
from arena_cli.terminal.output import JsonFlag, print_json, remark

if TYPE_CHECKING:
    from arena_cli.local.prepared_bot import PreparedBot

_BOARDS: Final = 100
_CAP: Final = 10_000
_MARGIN: Final = 1.0
_ELO_RANGE: Final = (0.1, 1000)
_INTERRUPTED: Final = 130


def match(
    ctx: typer.Context,
    first: Annotated[str, typer.Argument(metavar="A", help=options.BOT_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help="The bot to compare it with.")],
    others: Annotated[
        list[str] | None, typer.Argument(metavar="[C…]", help="More bots, for a round robin.")
    ] = None,
    gauntlet: Annotated[
        bool, typer.Option("--gauntlet", help="Play only A against each of the others.")
    ] = False,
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
    elo: Annotated[
        float | None, option("N", "Have --sprt count wins, and not miss a gain of this much Elo.")
    ] = None,
    partner: Annotated[
        str | None, option("BOT", "A house bot that partners every bot, which then has one seat.")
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
    """Find out whether bot A is better than bot B, or rank several.

    A bot can be given parameters, as in mine:risk=0.5, which it reads as PARAM_RISK.
    """
    from arena.plain import to_plain
    from arena_cli.commands.log_file import bot_hash, check_log, writing_log
    from arena_cli.local.prepared_bot import prepare
    from arena_cli.match.display import print_heading, print_report, print_round_robin
    from arena_cli.match.head_to_head import LETTERS, HeadToHead, distinct_names
    from arena_cli.match.report import StoppingRule, report_json
    from arena_cli.match.round_robin import pairs_among, round_robin_report
    from arena_cli.match.series import play_series
    from arena_core.base.process_pool import cores
    from arena_core.ratings.sprt import Sprt
    from scopone import Rules

    typed = [first, second, *(others or ())]
    if len(typed) > len(LETTERS):
        raise InvalidError(f"at most {len(LETTERS)} bots can play, not {len(typed)}.")
    _check_test(sprt, margin, elo, len(typed))
    check_log(log, typed)
    chosen_rules, beside = options.chosen_rules(ctx) or Rules(), _partner(partner)
    bots = [prepare(bot, remark) for bot in typed]
    names, hashes = distinct_names(bots), [bot_hash(bot) if log else None for bot in typed]
    seed = options.chosen_seed(seed)
    pairings = [
        HeadToHead(
            bots=(bots[a], bots[b]),
            names=(names[a], names[b]),
            letters=LETTERS[a] + LETTERS[b],
            pairing=number if others else None,
            partner=beside,
            rules=chosen_rules,
            timing=options.local_timing(ctx),
            seed=seed,
            boards=boards or (_CAP if sprt else _BOARDS),
            keep_log=log is not None,
            hashes=(hashes[a], hashes[b]),
            keep_output=show_output,
        )
        for number, (a, b) in enumerate(pairs_among(len(bots), gauntlet))
    ]
    test = Sprt.on_wins(elo) if elo else Sprt(margin or _MARGIN, pairings[0].swing)
    if not as_json:
        print_heading([bot.name for bot in bots], pairings[0])

    with writing_log(log) as write:
        rule = StoppingRule(test, elo) if sprt else None
        played, ending = play_series(pairings, rule, jobs or cores(), write)
    if played and others:
        table = round_robin_report(played, gauntlet=gauntlet, interrupted=ending is not None)
        if as_json:
            print_json(to_plain(table) | {"pairings": list(map(report_json, table.pairings))})
        else:
            print_round_robin(table, names)
    elif played and as_json:
        print_json(report_json(played[0].report))
    elif played:
        print_report(played[0].report, log)
    if isinstance(ending, ArenaError):
        raise ending
    if ending:
        if not played:
            remark("Interrupted before any board was finished.")
        raise typer.Exit(_INTERRUPTED)


def _check_test(sprt: bool, margin: float | None, elo: float | None, bots: int) -> None:
    if sprt and bots > 2:
        raise InvalidError(f"--sprt compares two bots, not {bots}. To rank these, use --boards.")
    if not sprt and (margin, elo) != (None, None):
        flag = "--elo" if margin is None else "--margin"
        raise InvalidError(f"{flag} belongs to the sequential test. Add --sprt.")
    if margin is not None and elo is not None:
        raise InvalidError("--margin tests points, and --elo tests wins. Give one of them.")
    if margin is not None and not 0 < margin < math.inf:
        raise InvalidError(f"--margin is points a board, above 0, such as 0.5; not {margin:g}.")
    least, most = _ELO_RANGE
    if elo is not None and not least <= elo <= most:
        raise InvalidError(f"--elo is a gain from {least} to {most}, such as 20; not {elo:g}.")


def _partner(typed: str | None) -> "PreparedBot | None":
    from arena_cli.local.bot_argument import find_bot
    from arena_cli.local.prepared_bot import prepare

    if typed is None:
        return None
    if not isinstance(find_bot(typed), str):
        raise InvalidError(f"a partner is a house bot, such as house/greedy, not {typed}.")
    return prepare(typed)
