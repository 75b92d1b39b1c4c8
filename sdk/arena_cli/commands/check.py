"""`arena check`."""

import textwrap
import time
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Final, TypeAlias

import typer

from arena.errors import InvalidError
from arena_cli.commands import options
from arena_cli.commands.options import option
from arena_cli.terminal.output import (
    JsonFlag,
    console,
    errors,
    narrate,
    print_json,
    remark,
    say,
    warn,
)
from arena_core.base.phrases import command, count

if TYPE_CHECKING:
    from arena_cli.check.checks import CheckResult
    from arena_cli.check.probe import CheckFailure

_Checks: TypeAlias = Callable[[Callable[[str], None]], AsyncIterator["CheckResult"]]
"""Runs the checks, and tells its argument the name of each as it starts."""

_MARKS: Final = {"passed": ("ok", None), "failed": ("FAIL", "red"), "skipped": ("skip", "dim")}


def check(
    ctx: typer.Context,
    bot: Annotated[str | None, typer.Argument(metavar="BOT", help=options.BOT_HELP)] = None,
    engine: Annotated[
        str | None,
        option("COMMAND", "Test rules code instead: a command, or a folder from `arena init`."),
    ] = None,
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
    """Try a bot on the protocol, the clock and awkward positions, and say what to fix."""
    from arena_cli.check.checks import as_a_program, run_checks
    from arena_cli.check.differences import differences
    from arena_cli.check.engine_checks import run_engine_checks
    from arena_cli.check.engine_process import prepare_engine
    from arena_cli.local.prepared_bot import prepare

    timing, chosen = options.local_timing(ctx), options.chosen_rules(ctx)
    if bot is not None and engine is None:
        prepared, started_at = prepare(bot, remark), time.time()
        with as_a_program(prepared) as program:
            results = _run(partial(run_checks, program, timing, chosen), quiet=as_json)
        for difference in differences(prepared, started_at):
            warn(f"warning: {difference}")
        next_step = command("match", bot, "house/greedy", flags=["--sprt"])
        _report("bot", program.name, results, next_step, as_json=as_json)
    elif engine is not None and engine.strip() and bot is None:
        program = prepare_engine(engine, remark)
        results = _run(partial(run_engine_checks, program, timing, chosen), quiet=as_json)
        _report("engine", program.name, results, None, as_json=as_json)
    else:
        raise InvalidError(
            "check takes either a bot or rules code: arena check BOT, or "
            'arena check --engine "COMMAND", with the whole command in quotes.'
        )


def _run(checks: _Checks, *, quiet: bool) -> list["CheckResult"]:
    import asyncio

    async def collect() -> list["CheckResult"]:
        results = []
        with (errors if quiet else console).status("") as spinner:
            async for result in checks(spinner.update):
                results.append(result)
                if not quiet:
                    mark, style = _MARKS[result.state]
                    say(f"{mark:4}  {result.check:20}  {result.note}".rstrip(), style)
        return results

    return asyncio.run(collect())


def _report(
    kind: str, name: str, results: list["CheckResult"], next_step: str | None, *, as_json: bool
) -> None:
    findings = _distinct(results)
    if as_json:
        print_json({kind: name, "passed": not findings, "checks": results})
    elif findings:
        for title, finding in findings:
            _print_finding(title, finding)
        say(f"\n{name} has {count(len(findings), 'problem')} to fix.", "bold red")
    else:
        passed = sum(result.state == "passed" for result in results)
        share = "all" if passed == len(results) else f"{passed} of"
        verdict = f"\n{name} passes {share} {len(results)} checks."
        say(f"{verdict} Next:" if next_step else verdict, "bold green")
        if next_step:
            say(f"  {next_step}")
    if findings:
        raise typer.Exit(1)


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
    from arena_cli.check.engine_process import EngineFailure

    say(f"\n{name}", "bold red")
    narrate(finding.problem)
    if finding.position:
        narrate(f"Position: {finding.position}")
    if isinstance(finding, EngineFailure):
        say(f"Question: {finding.question}", "dim")
    if finding.output:
        say(textwrap.indent(finding.output, "  | "), "dim")
    narrate(f"Fix: {finding.fix}", "bold")
