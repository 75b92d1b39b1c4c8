"""`arena check`."""

import textwrap
from typing import TYPE_CHECKING, Final

import typer

from arena_cli.commands.options import BankMs, LocalBot, MarginMs, MoveMs, StartupMs, local_timing
from arena_cli.terminal.output import JsonFlag, console, errors, narrate, print_json, remark, say
from arena_core.base.phrases import command, count

if TYPE_CHECKING:
    from arena_cli.check.checks import CheckResult
    from arena_cli.check.probe import CheckFailure
    from arena_cli.local.prepared_bot import PreparedBot
    from arena_core.referee.plan import Timing

_MARKS: Final = {"passed": ("ok", None), "failed": ("FAIL", "red"), "skipped": ("skip", "dim")}


def check(
    ctx: typer.Context,
    bot: LocalBot,
    move_ms: MoveMs = 1000,
    bank_ms: BankMs = 5000,
    margin_ms: MarginMs = None,
    startup_ms: StartupMs = None,
    as_json: JsonFlag = False,
) -> None:
    """Try a bot on the protocol, the clock and awkward positions, and say what to fix."""
    import asyncio

    from arena_cli.check.checks import as_a_program
    from arena_cli.local.prepared_bot import prepare

    with as_a_program(prepare(bot, remark)) as program:
        results = asyncio.run(_run(program, local_timing(ctx), quiet=as_json))
    findings = _distinct(results)
    if as_json:
        print_json({"bot": program.name, "passed": not findings, "checks": results})
    elif findings:
        for name, finding in findings:
            _print_finding(name, finding)
        say(f"\n{program.name} has {count(len(findings), 'problem')} to fix.", "bold red")
    else:
        say(f"\n{program.name} passes all {len(results)} checks. Next:", "bold green")
        say(f"  {command('match', bot, 'house/greedy', flags=['--sprt'])}")
    if findings:
        raise typer.Exit(1)


async def _run(bot: "PreparedBot", timing: "Timing", *, quiet: bool) -> list["CheckResult"]:
    from arena_cli.check.checks import run_checks

    results = []
    with (errors if quiet else console).status("") as spinner:
        async for result in run_checks(bot, timing, spinner.update):
            results.append(result)
            if not quiet:
                mark, style = _MARKS[result.state]
                say(f"{mark:4}  {result.check:22}{result.note}".rstrip(), style)
    return results


def _distinct(results: list["CheckResult"]) -> list[tuple[str, "CheckFailure"]]:
    """One mistake may fail many checks. It is explained under the first."""
    from arena_cli.check.probe import CrashFailure

    first: dict[tuple[str, str], tuple[str, CheckFailure]] = {}
    for result in results:
        if finding := result.finding:
            crashed = isinstance(finding, CrashFailure)
            first.setdefault((finding.fix, finding.problem * crashed), (result.check, finding))
    return list(first.values())


def _print_finding(name: str, finding: "CheckFailure") -> None:
    say(f"\n{name}", "bold red")
    narrate(finding.problem)
    if finding.position:
        narrate(f"Position: {finding.position}")
    if finding.output:
        say(textwrap.indent(finding.output, "  | "), "dim")
    narrate(f"Fix: {finding.fix}", "bold")
