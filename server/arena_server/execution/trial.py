"""Builds an upload and has it play one match, to find out whether it may enter."""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TypeAlias

from arena.bundles.binaries import foreign_binary
from arena.values import Settings, VersionState
from arena_core.processes.interface import BuildError, Program
from arena_core.referee.match import Match
from arena_core.referee.plan import PairingPlan, Timing
from arena_core.referee.record import Outcome
from arena_core.referee.seat import FaultKind, Seat
from arena_core.seats.house import HouseSeat
from arena_core.seats.stdio import StartFailure, StdioSeat
from arena_server.execution.host import BotHost
from arena_server.execution.table_pool import Priority
from scopone import Rules
from scopone.bots import HOUSE

_RULES = Rules(target=6)  # usually two deals, so that a bot meets a deal's end as well
_TIMING = Timing.of(Settings())
_OUTPUT_CHARS = 4000
_MISSING_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")


@dataclass(frozen=True)
class TrialConditions:
    rules: Rules = _RULES
    timing: Timing = _TIMING


@dataclass(frozen=True)
class TrialProgress:
    """How far a trial has got."""

    state: VersionState
    detail: str = ""
    built_size: int = 0


Report: TypeAlias = Callable[[TrialProgress], Awaitable[None]]


async def run_trial(
    host: BotHost, sha256: str, conditions: TrialConditions, report: Report, team: int | None = None
) -> None:
    """Reports each step as it begins, and then the verdict. Raises HostError."""
    async with host.trial_locks.of(sha256), host.table(Priority.TRIAL, team) as table:
        program = await host.program(sha256)
        # A build that was there before may belong to a version that has passed.
        keep = await host.sandbox.is_built(program)
        try:
            verdict = await _verdict(host, program, table, conditions, report)
            keep = keep or verdict.state is VersionState.PASSED
        finally:
            if not keep:
                await host.sandbox.discard(program)
        await report(verdict)


async def _verdict(
    host: BotHost, program: Program, table: int, conditions: TrialConditions, report: Report
) -> TrialProgress:
    await report(TrialProgress(VersionState.BUILDING))
    try:
        await host.build(program, table)
    except BuildError as error:
        return TrialProgress(VersionState.FAILED, str(error))
    await report(TrialProgress(VersionState.TRYING))
    return await _play(host, program, table, conditions)


async def _play(
    host: BotHost, program: Program, table: int, conditions: TrialConditions
) -> TrialProgress:
    start_failure, timing = StartFailure(), conditions.timing
    own = {number: host.seat(program, table, number, start_failure) for number in (0, 2)}
    seats: list[Seat] = [own.get(n) or HouseSeat(HOUSE["random"], host.clock) for n in range(4)]
    plan = PairingPlan(
        tournament_id=0,
        tournament="trial",
        round=1,
        pairing=0,
        entrants=("upload", "house/random"),
        partner=None,
        duplicate=False,
        rules=conditions.rules,
        secret=secrets.token_bytes(32),
    ).match(0, 0, 1)
    match = Match(plan, seats, timing, host.clock, faults_to_forfeit=1)
    async with AsyncExitStack() as stack:
        for seat in seats:
            stack.push_async_callback(seat.leave)
        outcome = (await match.play()).outcome
    if not outcome.forfeit:
        size = await host.sandbox.built_size(program)
        return TrialProgress(VersionState.PASSED, _summary(outcome, conditions), size)
    at_fault = next(seat for seat in own.values() if seat.fault)
    return TrialProgress(VersionState.FAILED, await _diagnosis(host, program, at_fault, timing))


def _summary(outcome: Outcome, conditions: TrialConditions) -> str:
    times_ms = [
        ms
        for deal in outcome.deals
        for play, ms in zip(deal.plays, deal.ms, strict=True)
        if play.seat % 2 == 0
    ]
    summary = (
        f"It made {len(times_ms)} moves against house/random without a fault; the slowest took "
        f"{max(times_ms):,.1f} ms."
    )
    if conditions == TrialConditions():
        return summary
    return f"{summary} Rules: {conditions.rules}. Clock: {conditions.timing}."


async def _diagnosis(host: BotHost, program: Program, seat: StdioSeat, timing: Timing) -> str:
    assert seat.fault is not None
    kind, cause, _ = seat.fault
    if kind is FaultKind.TIMEOUT:
        cause = f"no reply in {(timing.move_ms + timing.bank_ms) / 1000:g} s: is stdout flushed?"
        if timing != _TIMING:
            cause += f" If so, it is too slow for this clock: {timing}."
    elif kind is FaultKind.ILLEGAL:
        cause = f"it made an illegal move: {cause}"
    elif kind is FaultKind.CRASH:
        cause = f"it crashed: {cause}"
    elif program.manifest.runtime.startswith("python") and seat.exited_with_zero:
        cause += ". Does it define a function `play(view)`, or a class `Bot` with that method?"
    else:
        for runtime in await host.sandbox.runtimes():
            if runtime.name == program.manifest.runtime:
                foreign = await asyncio.to_thread(
                    foreign_binary, program.bundle, runtime.architecture
                )
                cause = foreign or cause
    lines = seat.output.text()[-_OUTPUT_CHARS:].splitlines()
    said = [line for line in lines if not line.startswith("[arena] ")]
    if missing := _MISSING_MODULE.search("\n".join(said)):
        cause += (
            f"\nNeither the bundle nor the runtime has the module {missing[1]}. If it is a "
            "package's, name that in requirements.txt, import it in the bot's code, and upload "
            "the folder with `arena submit`, which fetches its wheel."
        )
    return "\n".join([cause, "Its output ended:", *said]) if said else cause
