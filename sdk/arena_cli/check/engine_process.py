"""Runs somebody's rules code, and exchanges lines with it."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

from arena_cli.check.probe import CheckFailure
from arena_cli.local.prepared_bot import PreparedBot, prepare
from arena_cli.local.runner import LocalRunner
from arena_cli.local.seat import Transcript, output_tail
from arena_core.processes.supervised import SupervisedProcess, describe_exit

_MAX_LINE_BYTES: Final = 1 << 20
_OUTPUT_BYTES: Final = 1 << 14


@dataclass(frozen=True)
class EngineFailure(CheckFailure):
    question: str = ""
    """The line that shows it."""


class NoAnswerError(Exception):
    """The process has been stopped. The next question starts another."""


class EngineTimeoutError(NoAnswerError):
    pass


def prepare_engine(command: str, status: Callable[[str], None]) -> PreparedBot:
    """A bot's folder is built, and run with `--engine`. Anything else is a shell command."""
    if not os.path.isdir(command):  # noqa: PTH112 (`Path.is_dir` raises for a long command)
        return PreparedBot(command, run=command, folder=Path.cwd())
    bot = prepare(command, status)
    return replace(bot, run=f"{bot.run} --engine")


class _EngineOutput:
    """An `OutputSink` for one process."""

    def __init__(self) -> None:
        self.answers: Final = asyncio.StreamReader(_MAX_LINE_BYTES)
        self.printed: Final = Transcript(_OUTPUT_BYTES)

    def stdout(self, data: bytes) -> None:
        self.answers.feed_data(data)

    def stderr(self, data: bytes) -> None:
        self.printed.add(data)

    def ended(self) -> None:
        self.answers.feed_eof()


class EngineProcess:
    """Starts when it is first asked."""

    def __init__(self, runner: LocalRunner, engine: PreparedBot, answer_s: float) -> None:
        self._runner = runner
        self._engine = engine
        self._answer_s = answer_s
        self._process: SupervisedProcess | None = None
        self._output = _EngineOutput()

    async def ask(self, line: str) -> bytes:
        """Raises `NoAnswerError`."""
        wait_s = self._answer_s
        if self._process is None:
            self._output = _EngineOutput()
            self._process = await self._runner.start(self._engine, self._output)
            wait_s = self._runner.limits.startup_s
        self._output.printed.take()
        self._process.write(f"{line}\n".encode())
        try:
            async with asyncio.timeout(wait_s):
                return await self._output.answers.readuntil()
        except TimeoutError:
            problem: NoAnswerError = EngineTimeoutError(f"It gave no answer within {wait_s:g} s.")
        except asyncio.LimitOverrunError:
            problem = NoAnswerError(f"Its answer is longer than {_MAX_LINE_BYTES:,} bytes.")
        except asyncio.IncompleteReadError:
            ending = describe_exit(self._process.ended.result())
            problem = NoAnswerError(f"It gave no answer: {ending}.")
        await self.stop()
        raise problem

    def printed(self) -> str:
        """Its stderr since the latest question."""
        return output_tail(self._output.printed.text())

    async def stop(self) -> None:
        if process := self._process:
            self._process = None
            await process.stop()
