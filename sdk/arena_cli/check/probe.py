"""Talks to one process of a bot, and works out why when it doesn't answer as it should."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any, Final, NoReturn

from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.runner import LocalRunner
from arena_cli.local.seat import Transcript, output_tail
from arena_core.base.tasks import is_set_within
from arena_core.processes.driver import StdioDriver
from arena_core.processes.interface import OutputSink
from arena_core.processes.reply_reader import Reply
from arena_core.processes.supervised import SupervisedProcess
from arena_core.referee.seat import FaultKind

_SILENCE_S: Final = 1.0
"""How long a silence lasts before its cause is looked for."""
_READY: Final = '{"ready": {}}'
_REPLY: Final = '{"reply": {"id": 17, "card": "7D", "captured": ["7S"]}}'
_FLUSH: Final = {
    "python": "print(line, flush=True)",
    "node": "console.log(line)",
    "java": "System.out.flush()",
    "cpp": "std::endl or fflush(stdout)",
    "go": "writer.Flush()",
    "rust": "stdout.flush()",
}


@dataclass(frozen=True)
class CheckFailure:
    problem: str
    fix: str
    output: str = ""
    """What the bot printed, if that helps."""
    position: str = ""


class CrashFailure(CheckFailure):
    """The bot raised an error. All have the same fix, so only the problem tells them apart."""


class CheckError(Exception):
    def __init__(self, finding: CheckFailure) -> None:
        super().__init__(finding.problem)
        self.finding = finding


class Probe:
    """Diagnoses one process. Whatever waits for the bot raises `CheckError`."""

    _process: SupervisedProcess

    def __init__(self, runner: LocalRunner, bot: PreparedBot) -> None:
        self._runner = runner
        self._bot = bot
        self._stdout = Transcript(runner.limits.output_kib * 1024)
        self._stderr = Transcript(runner.limits.output_kib * 1024)
        self._has_replied = False
        self._replies = asyncio.Queue[Reply | None]()
        self.driver: Final = StdioDriver(
            runner.limits,
            stdout=self._stdout,
            stderr=self._stderr,
            on_reply=self._replies.put_nowait,
            on_end=lambda: self._replies.put_nowait(None),
        )

    async def start(self) -> None:
        """Returns once the bot has said that it is ready."""
        await self.driver.launch(self._spawn)
        if await self._goes_idle():
            await self._diagnose_slow_start()
        if ending := await self.driver.wait_ready():
            if ending.kind is FaultKind.CRASH:
                self.fail(f"It didn't start: {ending.cause}.", self._how_to_start())
            self._explain_bad_line("ready", _READY)
            self.fail(
                f"It gave no {_READY} in {self._runner.limits.startup_s:g} s: it is slow to load.",
                "Do less at start-up. If it compiles on its first run, as Numba does, let it "
                "finish once with a larger --startup-ms, and cache the result. If it loads "
                f"quickly, see that it prints {_READY}, and exits when stdin closes.",
            )

    async def ask(self, line: bytes, turn_id: int, deadline_ms: int) -> tuple[Reply, float]:
        """The reply to a turn, and the milliseconds that it took."""
        started_s = time.perf_counter()
        self.driver.write(line)
        try:
            reply = await asyncio.wait_for(self._replies.get(), deadline_ms / 1000)
        except TimeoutError:
            await self._explain_silence(line, deadline_ms)
        if reply is None:
            self.fail(
                f"It ended while it had a seat: {(await self.driver.stop()).cause}.",
                "Mend any error that it printed. Read stdin until it closes, over many matches, "
                "and pass over every message and field that the bot doesn't know.",
            )
        if reply.id != turn_id:
            self.fail(
                f"Turn {turn_id} got a reply with the id {reply.id}.",
                "Reply once to each turn and to nothing else, with the turn's own id. "
                "Keep the id in an integer of 32 bits or more.",
            )
        self._has_replied = True
        return reply, (time.perf_counter() - started_s) * 1000

    def fail(self, problem: str, fix: str, kind: type[CheckFailure] = CheckFailure) -> NoReturn:
        said = output_tail(self._stdout.text() + self._stderr.text())
        raise CheckError(kind(problem, fix, said))

    async def _spawn(self, sink: OutputSink) -> SupervisedProcess:
        self._process = await self._runner.start(self._bot, sink)
        return self._process

    async def _goes_idle(self) -> bool:
        """Waits until the bot is ready, has ended, or stops using the CPU. True for the last.

        A second process would only slow one that is compiling. Off Linux, all look idle.
        """
        meter, before_s = self._process.cpu_meter, 0.0
        while not await is_set_within(self.driver.ready_or_ended, _SILENCE_S):
            busy_s = meter.used_s() + meter.waited_s() if meter else 0.0
            if busy_s - before_s < _SILENCE_S / 10:
                return True
            before_s = busy_s
        return False

    async def _diagnose_slow_start(self) -> None:
        """Tells a slow start from a stuck one, without waiting out the whole allowance.

        A second process whose stdin is closed loads, exits and so flushes. This process, which
        started first, has by then said all that it is going to.
        """
        started_s = time.monotonic()
        copy = await self._start_copy(b"")
        ready_or_ended: asyncio.Future[Any] = asyncio.ensure_future(
            self.driver.ready_or_ended.wait()
        )
        try:
            await asyncio.wait([ready_or_ended, copy._process.ended], return_when="FIRST_COMPLETED")
        finally:
            ready_or_ended.cancel()
            await copy.driver.stop()
        wait_s = max(_SILENCE_S, time.monotonic() - started_s)
        if await is_set_within(self.driver.ready_or_ended, wait_s):
            return
        if copy.driver.startup_s is not None:
            self.fail(f"It prints {_READY}, but that stays in its buffer.", self._how_to_flush())
        self._explain_bad_line("ready", _READY)
        self.fail(
            "It waits for input without having said that it is ready.",
            f"Print {_READY} and flush it, before reading anything.",
        )

    async def _explain_silence(self, line: bytes, deadline_ms: int) -> NoReturn:
        self._explain_bad_line("reply", _REPLY)
        if "card" in self._stdout.text():
            self.fail("It printed a move, but not as a reply.", f"Write one line: {_REPLY}")
        if not self._has_replied and await self._reply_is_buffered(line):
            self.fail("Its reply stays in its buffer.", self._how_to_flush())
        self.fail(
            f"It gave no reply within {deadline_ms:,} ms.",
            "Answer every turn within its move_ms: look for a loop or a search that doesn't end. "
            "Load and compile at start-up, as `fast.warm_up()` does, and not in the first turn.",
        )

    async def _reply_is_buffered(self, line: bytes) -> bool:
        """Whether a second process answers this turn as it exits, while this one still hasn't."""
        copy = await self._start_copy(line)
        wait_s = (self.driver.startup_s or 0) + 2 * _SILENCE_S
        await asyncio.wait([copy._process.ended], timeout=wait_s)
        await copy.driver.stop()
        return copy._replies.get_nowait() is not None and self._replies.empty()

    async def _start_copy(self, only_input: bytes) -> "Probe":
        copy = Probe(self._runner, self._bot)
        await copy.driver.launch(copy._spawn)
        copy.driver.write(only_input)
        copy._process.close_stdin()
        return copy

    def _explain_bad_line(self, key: str, example: str) -> None:
        """Raises if the bot tried to send this kind of message, and got it wrong."""
        self.driver.flush()
        whole_lines, _, unterminated = self._stdout.text().rpartition("\n")
        if key in unterminated:
            self.fail(f"Its {key} line has no end.", "End every message with a newline.")
        if key in whole_lines:
            fix = f"Write JSON, with double quotes and nothing else on the line: {example}"
            self.fail(f"Its {key} line can't be read.", fix)
        if f'{{"{key}"' in self._stderr.text():
            self.fail(f"Its {key} line went to stderr.", "Write messages to stdout.")

    def _how_to_start(self) -> str:
        """A Python file whose `play` is misspelt is run as a script, and ends with no error."""
        bot = self._bot
        is_script = bot.runtime.startswith("python") and "arena.stdio" not in bot.run
        if is_script and self._process.ended.result() == 0:
            return (
                "Define `play(view)`, a class `Bot` or `play_batch(views)` at the file's top "
                f"level. A file with none of them has to print {_READY} and read stdin itself."
            )
        return f"See that `{bot.run}` works in {bot.folder}."

    def _how_to_flush(self) -> str:
        call = _FLUSH.get(self._bot.runtime)
        return f"Flush stdout after every line{f', with {call}' if call else ''}."
