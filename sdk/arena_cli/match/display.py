"""What `arena match` shows while it plays, and afterwards."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from arena.match_reports import (
    BotReport,
    MatchReport,
    MeanWithInterval,
    RoundRobinReport,
    SprtReport,
)
from arena.printable import printable
from arena_cli.local.seat import FaultReport
from arena_cli.match.head_to_head import LETTERS, HeadToHead
from arena_cli.match.match_pool import Board
from arena_cli.match.report import BoardSamples, StoppingRule
from arena_cli.terminal.output import errors, narrate, remark, say, warn
from arena_cli.terminal.render import print_facts, print_table
from arena_core.base.phrases import command, count, duration
from arena_core.ratings.sprt import SprtVerdict
from arena_core.referee.seat import FaultKind

_FAULTS: Final = {
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.ILLEGAL: "made an illegal move",
    FaultKind.CRASH: "crashed",
    FaultKind.ABSENT: "stopped answering",
}
_TIMES: Final = {"mean": "mean", "p99": "99% within", "max": "longest"}


def print_heading(names: Sequence[str], head_to_head: HeadToHead) -> None:
    for letter, name in zip(LETTERS, names, strict=False):
        say(f"{letter}  {name}", "bold")
    if head_to_head.partner:
        say(f"Each holds one seat, with {head_to_head.partner.name} as its partner.")
    clock = (
        f"{head_to_head.timing.move_ms:,} ms a move and {head_to_head.timing.bank_ms:,} in the bank"
    )
    narrate(f"Rules: {head_to_head.rules}; {clock}. Seed: {head_to_head.seed}", "dim")


@contextmanager
def watching(
    head_to_head: HeadToHead, rule: StoppingRule | None
) -> Iterator[Callable[[Board, BoardSamples], None]]:
    """Gives a function that shows each board: on a bar, and with each bot's first fault at once."""
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        # Short of the line's end, where a ^C would wrap and leave the bar behind.
        BarColumn(bar_width=16),
        TextColumn("{task.fields[state]}", markup=False),
        TimeElapsedColumn() if rule else TimeRemainingColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_interactive,
        redirect_stdout=False,
    )
    task = bar.add_task("Starting", total=None, state="")
    explained: set[int] = set()
    letters = head_to_head.letters

    def show(board: Board, totals: BoardSamples) -> None:
        _print_output(board, letters)
        for bot, stats in enumerate(totals.stats):
            if stats.first_fault and bot not in explained:
                explained.add(bot)
                _print_fault(letters[bot], stats.first_fault)
        played, (first, second) = totals.margins.count, totals.stats
        lead = f"{letters[0]} {first.wins:,}–{second.wins:,} {letters[1]}"
        lead += f", {totals.margins.mean:+z.1f} a board"
        if rule:
            llr, bound = rule.llr(totals), rule.test.bound
            state = f"LLR {llr:+z.2f} of ±{bound:.2f}"
            bar.update(task, description=lead, state=state, completed=abs(llr), total=bound)
        else:
            state = f"{played:,}/{head_to_head.boards:,} boards"
            bar.update(
                task, description=lead, state=state, completed=played, total=head_to_head.boards
            )

    with bar:
        yield show


def print_report(report: MatchReport, log: Path | None) -> None:
    first, second = report.bots
    played = f"{count(report.matches, 'match')}, {count(report.deals, 'deal')}"
    stopped = "Stopped early, after " if report.interrupted else ""
    say(f"\n{stopped}{count(report.boards, 'board')} ({played}) in {_took(report.seconds)}.\n")
    print_facts(
        [
            ("Matches won", f"A {first.wins:,}, B {second.wins:,}"),
            ("A's win rate", _estimate(report.win_rate, ".1%")),
            ("Elo difference", _estimate(report.elo, "+z.0f")),
            ("Points a board", _estimate(report.margin, "+z.2f")),
        ]
    )
    say()
    print_table(["", ">A", ">B", ">A − B"], _rows(first, second))
    say()
    narrate(*(_test_verdict(report.sprt) if report.sprt else _plain_verdict(report)))
    for letter, bot in zip(LETTERS[:2], report.bots, strict=True):
        if any(bot.faults.values()):
            narrate(f"{letter}'s faults count against it. Try: {command('check', _path(bot.bot))}")
        elif bot.printed_lines:
            printed = count(bot.printed_lines, "line")
            narrate(f"{letter} printed {printed}, which --show-output shows.", "dim")
    if log and report.worst:
        worst = report.worst[0]
        say(f"A's worst board cost it {count(-worst.board_margin, 'point')}. To see why:")
        say(f"  {command('replay', str(log), flags=['--match', worst.match_id])}")


def print_round_robin(report: RoundRobinReport, names: Sequence[str]) -> None:
    """`names` are those of all the bots, in the order of their letters."""
    letters = dict(zip(names, LETTERS, strict=False))
    stopped = "Stopped early, after " if report.interrupted else ""
    played = f"{count(len(report.pairings), 'pairing')} ({count(report.matches, 'match')})"
    say(f"\n{stopped}{played} in {_took(report.seconds)}.\n")
    print_table(
        ["Pairing", ">Matches won", ">Points a board", ">95% interval"],
        (
            [
                " v ".join(letters[bot.bot] for bot in pairing.bots),
                "–".join(f"{bot.wins:,}" for bot in pairing.bots),
                f"{pairing.margin.value:+z.2f}",
                f"{pairing.margin.low:+z.2f} to {pairing.margin.high:+z.2f}",
            ]
            for pairing in report.pairings
        ),
    )
    say()
    print_table(
        ["", "Bot", ">Elo", ">95% interval", ">Won", ">Faults"],
        (
            [
                letters[each.bot],
                each.bot,
                f"{each.elo:.0f}",
                f"{each.low:.0f} to {each.high:.0f}" if each.low < each.high else "",
                f"{each.wins:,}/{each.matches:,}",
                f"{each.faults:,}",
            ]
            for each in report.ratings
        ),
    )
    say()
    narrate(f"Elo is relative to {'A' if report.gauntlet else 'the mean'}, which is 1500.", "dim")
    for each in report.ratings:
        if each.faults:
            fix = command("check", _path(each.bot))
            narrate(f"{letters[each.bot]}'s faults count against it. Try: {fix}")


def _took(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else duration(seconds)


def _print_output(board: Board, letters: str) -> None:
    for played in board:
        for letter, text in zip(letters, played.output, strict=True):
            if text:
                shown = textwrap.indent(text.expandtabs(4), f"{letter} {played.match_id}| ")
                errors.print(printable(shown), end="", soft_wrap=True)


def _print_fault(letter: str, fault: FaultReport) -> None:
    where = f"in match {fault.match_id}, seat {fault.seat}"
    warn(f"\n{letter} {_FAULTS[fault.kind]} {where}: {fault.detail}")
    if fault.output:
        errors.print(printable(textwrap.indent(fault.output, "  | ")), soft_wrap=True)
    remark("Later faults are only counted. A seat's third in a match forfeits it.")


def _estimate(estimate: MeanWithInterval, form: str) -> str:
    low = "-∞" if estimate.low is None else format(estimate.low, form)
    high = "+∞" if estimate.high is None else format(estimate.high, form)
    return f"{estimate.value:{form}}".ljust(8) + f"95% interval {low} to {high}"


def _rows(first: BotReport, second: BotReport) -> Iterator[list[str]]:
    def row(label: str, ours: float, theirs: float) -> list[str]:
        return [label, f"{ours:.2f}", f"{theirs:.2f}", f"{ours - theirs:+z.2f}"]

    yield row("Points a deal", first.points_a_deal["total"], second.points_a_deal["total"])
    for kind, points in first.points_a_deal.items():
        if kind != "total":
            yield row(f"  {kind}", points, second.points_a_deal[kind])
    for key, label in _TIMES.items():
        times = (bot.thinking_ms[key] for bot in (first, second))
        yield [f"Thinking, {label}", *(f"{ms:,.1f} ms" for ms in times)]
    yield ["Faults", *(f"{sum(bot.faults.values()):,}" for bot in (first, second))]
    for kind in FaultKind:
        if first.faults[kind] or second.faults[kind]:
            yield [f"  {kind}", f"{first.faults[kind]:,}", f"{second.faults[kind]:,}"]
    if first.forfeits or second.forfeits:
        yield ["Matches forfeited", f"{first.forfeits:,}", f"{second.forfeits:,}"]


def _test_verdict(test: SprtReport) -> tuple[str, str]:
    evidence = f"(LLR {test.llr:+z.2f}, bounds ±{test.bound:.2f}, 5% errors)"
    gain = f"{test.margin:g} point{'s' * (test.margin != 1)} a board"
    gain, flag = (gain, "--margin") if test.elo is None else (f"{test.elo:g} Elo", "--elo")
    if test.verdict == SprtVerdict.BETTER:
        return f"A is better than B {evidence}.", "bold green"
    if test.verdict == SprtVerdict.NOT_BETTER:
        return f"A is not better than B by {gain} {evidence}.", "bold red"
    return f"The test is undecided {evidence}. It needs more boards, or a wider {flag}.", "bold"


def _plain_verdict(report: MatchReport) -> tuple[str, str]:
    if (report.margin.low or 0) > 0:
        return "A is better than B: it is ahead on points by more than luck explains.", "bold green"
    if (report.margin.high or 0) < 0:
        return "A is worse than B: it is behind on points by more than luck explains.", "bold red"
    return "Too close to call. Add --sprt to play until the answer is known.", "bold"


def _path(name: str) -> str:
    """The bot as it was typed, without what tells it from itself."""
    return re.sub(r" \([A-Z]\)$", "", name)
