"""Drives one process of a stdio bot. Every command and the server use this, and so agree."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeAlias

from arena_core.base.limits import Limits
from arena_core.processes.interface import OutputSink, Process
from arena_core.processes.output import OutputLog
from arena_core.processes.reply_reader import Reply, ReplyReader
from arena_core.referee.clock import Arrival
from arena_core.referee.seat import FaultKind

Starter: TypeAlias = Callable[[OutputSink], Awaitable[Process]]
CallLater: TypeAlias = Callable[[float, Callable[[], None]], object]


class ProcessEnding(NamedTuple):
    kind: FaultKind
    """`CRASH` if the process ended by itself, and `ABSENT` if it was stopped."""
    cause: str
    """For the bot's team. Empty if it was stopped with nothing wrong."""


class StdioDriver:
    """Starts the process, waits for its `ready`, reads its replies and explains its end.

    Timing a turn is the caller's job. `stdout` gets whatever is not a protocol message. `on_reply`
    is called as a reply is read from the pipe, and only between `ready` and the end. `on_end` is
    called once, as soon as `ending` is set and before the process has been cleaned up.
    """

    def __init__(
        self,
        limits: Limits,
        *,
        stdout: OutputLog,
        stderr: OutputLog,
        on_reply: Callable[[Reply], None],
        on_end: Callable[[], None],
    ) -> None:
        self.process: Process | None = None
        self.startup_s: float | None = None
        """How long it took to say that it is ready; None until it has."""
        self.ready_or_ended = asyncio.Event()
        self.ending: asyncio.Task[ProcessEnding] | None = None
        self._limits = limits
        self._reader = ReplyReader(stdout, limits.line_kib * 1024)
        self._stderr = stderr
        self._on_reply = on_reply
        self._on_end = on_end
        self._launched = asyncio.Event()
        self._created_at_s = time.monotonic()

    async def launch(self, start: Starter, call_later: CallLater | None = None) -> None:
        """Starts the process, and its `startup_s` timer. Raises whatever `start` does."""
        try:
            self.process = await start(self)
        finally:
            self._launched.set()
        call_later = call_later or asyncio.get_running_loop().call_later
        call_later(self._limits.startup_s, self._stop_unless_ready)

    async def wait_ready(self) -> ProcessEnding | None:
        """None once the bot is ready; otherwise why it never will be."""
        await self.ready_or_ended.wait()
        return await self.stop() if self.startup_s is None else None

    def write(self, line: bytes) -> None:
        if self.process and self.ending is None:
            self.process.write(line)

    def write_turn(self, line: bytes) -> None:
        """Writes a message whose reply is to have an `arrival`."""
        if self.process:
            self.process.stamps.awaited = True
        self.write(line)

    def arrival(self) -> Arrival | None:
        """For `on_reply` to call: when that reply reached the pipe, if it had to wait there."""
        if self.process is None:
            return None
        self.process.stamps.awaited = False
        return self.process.stamps.latest

    def stop(self, reason: str = "") -> asyncio.Future[ProcessEnding]:
        """Ends the process, whether or not the result is awaited. Only the first end counts."""
        return asyncio.shield(self._end(FaultKind.ABSENT, reason))

    def flush(self) -> None:
        """Passes an unterminated last line of stdout on as output. It never counts as a message."""
        self._reader.flush()

    def stdout(self, data: bytes) -> None:
        for message in self._reader.feed(data):
            if self.ending:
                continue
            if isinstance(message, Reply):
                if self.startup_s is not None:
                    self._on_reply(message)
            elif self.startup_s is None:
                self.startup_s = time.monotonic() - self._created_at_s
                self.ready_or_ended.set()

    def stderr(self, data: bytes) -> None:
        self._stderr.add(data)

    def ended(self) -> None:
        self._end(FaultKind.CRASH, "")

    def _stop_unless_ready(self) -> None:
        if self.startup_s is None:
            missing = f'no {{"ready": {{}}}} in {self._limits.startup_s:g} s'
            self._end(FaultKind.ABSENT, f"{missing}: it is slow to load, or doesn't flush stdout")

    def _end(self, kind: FaultKind, reason: str) -> asyncio.Task[ProcessEnding]:
        if self.ending is None:
            self.ending = asyncio.create_task(self._clean_up(kind, reason))
            self.ready_or_ended.set()
            self._on_end()
        return self.ending

    async def _clean_up(self, kind: FaultKind, reason: str) -> ProcessEnding:
        await self._launched.wait()
        found = await self.process.stop() if self.process else None
        self.flush()
        cause = "; ".join(filter(None, (reason, found)))
        return ProcessEnding(kind, cause or ("it exited" if kind is FaultKind.CRASH else ""))
