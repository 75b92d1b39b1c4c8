"""What `arena check` tries, in order."""

import statistics
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, Final, NamedTuple

from arena_cli.check.edge_positions import EDGE_MEASURES, hardest_line
from arena_cli.check.probe import CheckError, CheckFailure
from arena_cli.check.turn_checker import SHORT_MOVE_MS, TurnChecker
from arena_cli.local.prepared_bot import PreparedBot, prepare
from arena_cli.local.runner import LocalRunner
from arena_core.referee.plan import Timing
from arena_core.referee.seat import Faulted, FaultKind
from scopone import RULE_SETS, Clock, Deal, Rules

_IDS: Final = (2**31 - 1, 0, 2**24 + 1, 70_000)
"""The largest and the least, and ones that a float or a short would change."""
_UNKNOWN: Final[object] = {"text": 'a "turn", {è} \\ ]', "list": [1, -2.5e-7, None, True, {}, []]}
_CLOCK_TRIES: Final = 3


class CheckState(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class CheckResult:
    check: str
    state: CheckState
    note: str = ""
    finding: CheckFailure | None = None


class _Check(NamedTuple):
    name: str
    run: Callable[[TurnChecker], Awaitable[str]]
    """Returns a note on how it went."""
    stops_on_failure: bool = False
    """If it fails, the later ones could only fail in the same way, and slowly."""


async def run_checks(
    bot: PreparedBot, timing: Timing, rules: Rules | None, on_start: Callable[[str], None]
) -> AsyncIterator[CheckResult]:
    """Under these rules alone, or else under each named set."""
    rule_sets = [rules] if rules else list(RULE_SETS.values())
    async with LocalRunner(timing) as runner:
        checker, skip_rest = TurnChecker(runner, bot, timing, rule_sets[0]), False
        for check in _checks(rule_sets):
            if skip_rest:
                yield CheckResult(check.name, CheckState.SKIPPED)
                continue
            on_start(check.name)
            try:
                yield CheckResult(check.name, CheckState.PASSED, await check.run(checker))
            except CheckError as error:
                yield CheckResult(check.name, CheckState.FAILED, finding=error.finding)
                skip_rest = check.stops_on_failure
                await checker.clear()


@contextmanager
def as_a_program(bot: PreparedBot) -> Iterator[PreparedBot]:
    """The bot itself, unless it is a house bot: that gets a file, to run like any other."""
    if not bot.house:
        yield bot
        return
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as folder:
        imports = "import random\nfrom scopone.bots import HOUSE\n"
        Path(folder, "bot.py").write_text(f"{imports}play = HOUSE[{bot.house!r}](random.Random())")
        yield replace(prepare(folder), name=bot.name)


def _opening(rules: Rules, number: int = 0) -> Deal:
    """A first turn, for seat 0."""
    return Deal.shuffled(f"opening {number}", 0, rules)


async def _one_turn(checker: TurnChecker, number: int = 0, **how: Any) -> float:
    """Plays a match that ends after one turn. Returns that turn's milliseconds."""
    checked_seat = await checker.start_match(0)
    await checked_seat.ask(_opening(checker.rules, number), **how)
    checked_seat.abandon(checker.rules)
    return checker.times_ms[-1]


async def _start_up(checker: TurnChecker) -> str:
    return f"ready in {(await checker.start_match(0)).probe.driver.startup_s:.1f} s"


async def _first_turn(checker: TurnChecker) -> str:
    await _one_turn(checker)
    return "a legal move, flushed"


async def _several_matches(checker: TurnChecker) -> str:
    with _with_fix(
        "One process plays many matches, and is told their results. Read stdin until it closes, "
        'and reply only to a message that has the key "turn".'
    ):
        await _one_turn(checker)
    return "in one process"


async def _clock(checker: TurnChecker) -> str:
    move_ms, bank_ms = checker.timing.move_ms, checker.timing.bank_ms
    await _one_turn(checker, clock=Clock(move_ms, bank_ms))
    # The median, since one slow move may be this machine's doing.
    spent = Clock(move_ms, 0)
    usual_ms = statistics.median(
        [await _one_turn(checker, n, clock=spent) for n in range(_CLOCK_TRIES)]
    )
    if usual_ms > move_ms:
        raise CheckError(
            CheckFailure(
                f"It takes {usual_ms:,.0f} ms over a move that allows {move_ms:,}, with no bank.",
                "Stop thinking well before the turn's move_ms (view.clock.move_ms in Python). "
                "The bank has to last a whole match.",
            )
        )
    note = f"takes {usual_ms:,.0f} of {move_ms:,} ms"
    if usual_ms > SHORT_MOVE_MS and await _one_turn(checker) > 2 * SHORT_MOVE_MS:
        return f"{note}, and doesn't hurry when given less"
    return note


async def _ids(checker: TurnChecker) -> str:
    for turn_id in _IDS:
        await _one_turn(checker, turn_id=turn_id)
    return f"from {min(_IDS)} to {max(_IDS):,}"


async def _unknown_messages(checker: TurnChecker) -> str:
    checked_seat = await checker.start_match(0)
    checked_seat.tell(Faulted(FaultKind.TIMEOUT, "this is only a check", 1))
    checked_seat.probe.driver.write(
        b'{"announcement":{"id":7,"text":"a kind of message from the future"}}\n'
    )
    with _with_fix('Act on a message only if it has the key "turn", and pass over the rest.'):
        await checked_seat.ask(_opening(checker.rules))
    checked_seat.abandon(checker.rules)
    return "passed over"


async def _unknown_fields(checker: TurnChecker) -> str:
    def add_fields(message: dict[str, Any]) -> None:
        view = message["turn"]["view"]
        for part in (message["turn"], view, view["rules"], *view["legal"]):
            part["future"] = _UNKNOWN

    with _with_fix("Read the fields that the bot needs, and allow others of any JSON type."):
        await _one_turn(checker, alter=add_fields)
    return "passed over"


@contextmanager
def _with_fix(fix: str) -> Iterator[None]:
    """For a turn that has been answered before: what was added to it must be the cause."""
    try:
        yield
    except CheckError as error:
        raise CheckError(replace(error.finding, fix=fix, position="")) from None


async def _edge_position(kind: str, rule_sets: list[Rules], checker: TurnChecker) -> str:
    """The bot is shown its seat's earlier turns too, in case it keeps notes."""
    tried = []
    for rules in rule_sets:
        if line := hardest_line(kind, rules):
            seat = line[-1].turn
            assert seat is not None
            checked_seat = await checker.start_match(seat)
            for deal in line:
                if deal.turn == seat:
                    await checked_seat.ask(deal)
            checked_seat.abandon(rules)
            tried.append(str(rules))
    if len(tried) == len(RULE_SETS):
        return "every rule set"
    return ", ".join(tried) or "doesn't arise under these rules"


async def _whole_matches(rules: Rules, checker: TurnChecker) -> str:
    for seat in range(4):
        # Mostly one deal each, and for seat 0 a few, with a score and a new dealer.
        await (await checker.start_match(seat)).play_match(replace(rules, target=1 if seat else 6))
    await _one_turn(checker)  # Only a further turn shows that the bot has survived the results.
    return "a match in every seat"


def _checks(rule_sets: list[Rules]) -> tuple[_Check, ...]:
    return (
        _Check("Start-up", _start_up, stops_on_failure=True),
        _Check("A first turn", _first_turn, stops_on_failure=True),
        _Check("Several matches", _several_matches, stops_on_failure=True),
        _Check("The clock", _clock, stops_on_failure=True),
        _Check("Ids", _ids),
        _Check("Unknown messages", _unknown_messages),
        _Check("Unknown fields", _unknown_fields),
        *(_Check(kind, partial(_edge_position, kind, rule_sets)) for kind in EDGE_MEASURES),
        *(_Check(f"Rules {rules}", partial(_whole_matches, rules)) for rules in rule_sets),
    )
