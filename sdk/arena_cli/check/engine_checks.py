"""`arena check --engine`: compares rules code with the referee, and shrinks what differs."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Final, NamedTuple

from pydantic import ValidationError

from arena_cli.check import engine_cases
from arena_cli.check.checks import CheckResult, CheckState
from arena_cli.check.engine_process import (
    EngineFailure,
    EngineProcess,
    EngineTimeoutError,
    NoAnswerError,
)
from arena_cli.check.engine_questions import EngineQuestion
from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.runner import LocalRunner
from arena_core.base.phrases import count
from arena_core.referee.plan import Timing
from scopone import Rules

_UNSUPPORTED: Final = b'"unsupported"'
_SHOWN_CHARS: Final = 200
_PROTOCOL_FIX: Final = (
    "Answer each line of stdin with one line of JSON, and flush it. Print anything else to stderr, "
    'and send no "ready". A bot from `arena init` does this when it is run with --engine.'
)


class _EngineCheck(NamedTuple):
    name: str
    cases: Callable[[Sequence[Rules]], Sequence[EngineQuestion]]
    fix: str


_CHECKS: Final = (
    _EngineCheck(
        "Legal moves",
        engine_cases.legal_cases,
        "List each legal move once, in any order. Captures depend on take_all and figure_sums, "
        "and must_capture binds the whole hand.",
    ),
    _EngineCheck(
        "Playing a move",
        engine_cases.play_cases,
        "A capture goes to the side's pile with the card played. The last play is never a scopa, "
        "and after it the table goes to the side that captured last.",
    ),
    _EngineCheck(
        "Scoring a deal",
        engine_cases.points_cases,
        "A level item goes to nobody. A pile that lacks a suit has no primiera.",
    ),
    _EngineCheck(
        "Winning a match",
        engine_cases.winner_cases,
        "A side wins when it has reached the target and leads.",
    ),
    _EngineCheck(
        "Samples fit the view",
        engine_cases.sample_cases,
        "Deal exactly the unseen cards, and take the piles and scope from the plays. Under "
        "must_capture, a seat that laid a card down holds none that could have captured.",
    ),
    _EngineCheck(
        "Samples miss no deal",
        engine_cases.every_deal_cases,
        "Draw afresh for each question. Rule a card out only under must_capture, and only for a "
        "seat that laid one down when that card could have captured.",
    ),
)


class _UnsupportedError(Exception):
    pass


async def run_engine_checks(
    engine: PreparedBot, timing: Timing, rules: Rules | None, on_start: Callable[[str], None]
) -> AsyncIterator[CheckResult]:
    """Under these rules alone, or else under every combination of switches."""
    rule_sets = [rules] if rules else engine_cases.EVERY_RULES
    async with LocalRunner(timing) as runner:
        process = EngineProcess(runner, engine, (timing.move_ms + timing.bank_ms) / 1000)
        comparer = _Comparer(process)
        skip_rest = False
        for check in _CHECKS:
            if skip_rest:
                yield CheckResult(check.name, CheckState.SKIPPED)
                continue
            on_start(check.name)
            yield await comparer.run(check, rule_sets)
            skip_rest = not comparer.speaks_protocol


class _Comparer:
    def __init__(self, process: EngineProcess) -> None:
        self.speaks_protocol = False
        """Whether any answer has been readable. Until one is, a failure is not about the rules."""
        self._process = process
        self._timed_out = False

    async def run(self, check: _EngineCheck, rule_sets: Sequence[Rules]) -> CheckResult:
        cases, self._timed_out = check.cases(rule_sets), False
        try:
            for question in cases:
                if failure := await self._failure(question, check.fix):
                    failure = await self._shrunk(question, failure, check.fix)
                    return CheckResult(check.name, CheckState.FAILED, finding=failure)
        except _UnsupportedError:
            self.speaks_protocol = True
            return CheckResult(check.name, CheckState.SKIPPED, 'it answers "unsupported"')
        return CheckResult(check.name, CheckState.PASSED, count(len(cases), "position"))

    async def _shrunk(
        self, question: EngineQuestion, failure: EngineFailure, fix: str
    ) -> EngineFailure:
        """Takes each simpler question that still fails, until none does."""
        candidates = question.smaller()
        while self.speaks_protocol and not self._timed_out and (simpler := next(candidates, None)):
            try:
                if found := await self._failure(simpler, fix):
                    failure, candidates = found, simpler.smaller()
            except _UnsupportedError:
                continue
        return failure

    async def _failure(self, question: EngineQuestion, fix: str) -> EngineFailure | None:
        line, answer = question.line(), b""

        async def ask() -> bytes:
            nonlocal answer
            if (answer := (await self._process.ask(line)).strip()) == _UNSUPPORTED:
                raise _UnsupportedError
            return answer

        try:
            problem = await question.difference(ask)
            self.speaks_protocol = True
        except NoAnswerError as error:
            problem, self._timed_out = str(error), isinstance(error, EngineTimeoutError)
            fix = "Mend the error or endless loop." if self.speaks_protocol else _PROTOCOL_FIX
        except ValidationError as error:
            problem, fix = _unreadable(answer, error), _PROTOCOL_FIX
            await self._process.stop()  # Its answers may be out of step with the questions.
        if problem is None:
            return None
        return EngineFailure(problem, fix, self._process.printed(), str(question), line)


def _unreadable(answer: bytes, error: ValidationError) -> str:
    first = error.errors()[0]
    place = f" at {'.'.join(map(str, first['loc']))}" if first["loc"] else ""
    shown = answer.decode(errors="replace")[:_SHOWN_CHARS] or "an empty line"
    return f"Its answer can't be read{place} ({first['msg']}): {shown}"
