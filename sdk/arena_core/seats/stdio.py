"""A seat held by a process that speaks JSON lines."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeAlias

from arena_core.base.limits import Limits
from arena_core.processes.interface import OutputSink, Process
from arena_core.processes.json_lines import JsonEncoder
from arena_core.processes.output import OutputBuffer
from arena_core.processes.reply_reader import Reply, ReplyReader
from arena_core.referee.clock import FairClock
from arena_core.referee.seat import Answer, Faulted, FaultKind, Notice
from arena_core.seats.turn_queue import Turn, TurnQueue
from scopone import Clock, View

Starter: TypeAlias = Callable[[OutputSink], Awaitable[Process]]


@dataclass
class StartFailure:
    """Shared by a bot's seats in one pairing: once it has failed to start, none of them tries."""

    text: str | None = None


class _Life:
    """One run of a seat's program, from its start to its end."""

    def __init__(self, output: OutputBuffer, clock: FairClock, limits: Limits) -> None:
        self.turn_queue = TurnQueue(clock, limits.late_s, self._froze)
        self.process: Process | None = None
        self.turn: Turn | None = None
        self.ready = False
        self.settled = asyncio.Event()
        """It has said that it is ready, or never will."""
        self.ending: asyncio.Task[tuple[FaultKind, str]] | None = None
        self.begun = asyncio.Event()
        self._output = output
        self._clock = clock
        self._late_s = limits.late_s
        self._reader = ReplyReader(output, limits.line_kib * 1024)

    def stdout(self, data: bytes) -> None:
        for message in self._reader.feed(data):
            if isinstance(message, Reply):
                self.turn_queue.reply(*message)
            elif not self.settled.is_set():
                self.ready = True
                self.turn_queue.open(1)
                self.settled.set()

    def stderr(self, data: bytes) -> None:
        self._output.add(data)

    def ended(self) -> None:
        self.end(FaultKind.CRASH, None)

    def end(self, kind: FaultKind, why: str | None) -> asyncio.Task[tuple[FaultKind, str]]:
        """Stops the clock at once, and then the process. Only the first call counts."""
        if self.ending is None:
            self.turn_queue.shut()
            self.settled.set()
            self.ending = asyncio.create_task(self._stop(kind, why))
            self.ending.add_done_callback(lambda _: self.fail_turn())
        return self.ending

    def fail_turn(self) -> None:
        """Gives the open turn, if any, the cause of the process's end, once that is known."""
        if self.ending is None or not self.ending.done() or self.ending.cancelled():
            return
        error = self.ending.exception()
        if self.turn is not None and not self.turn.answer.done():
            if error:
                self.turn.answer.set_exception(error)
            else:
                self.turn.fail(self._clock.now(), *self.ending.result())

    def _froze(self) -> None:
        why = f"it froze: a turn was still unanswered {self._late_s:g} s after its deadline"
        self.end(FaultKind.ABSENT, why)

    async def _stop(self, kind: FaultKind, why: str | None) -> tuple[FaultKind, str]:
        await self.begun.wait()
        found = await self.process.stop() if self.process else None
        self._reader.flush()
        cause = "; ".join(filter(None, (why, found))) or ("it exited" if why is None else "")
        if cause:
            self._output.note(cause)
        return kind, cause


class StdioSeat:
    """One process for all the seat's matches; a new one for the next match if it has ended."""

    def __init__(
        self,
        start: Starter,
        number: int,
        start_failure: StartFailure,
        clock: FairClock,
        limits: Limits,
    ) -> None:
        self.output = OutputBuffer(limits.output_kib * 1024 // 2)  # a job has two halves
        self.fault: Faulted | None = None
        """The latest."""
        self._start = start
        self._number = number
        self._start_failure = start_failure
        self._clock = clock
        self._limits = limits
        self._life: _Life | None = None
        self._match_id = ""
        self._encoder = JsonEncoder("", number)

    async def attend(self, match_id: str, luck: bytes) -> str | None:
        self._match_id, self._encoder = match_id, JsonEncoder(match_id, self._number)
        if self._start_failure.text is None and (self._life is None or self._life.ending):
            await self.leave()
            if problem := await self._begin():
                self._start_failure.text = problem
        return self._start_failure.text

    def ask(self, view: View) -> asyncio.Future[Answer]:
        life = self._life
        assert life is not None and view.clock is not None
        life.turn = Turn(view, view.clock, self._send, asyncio.get_running_loop().create_future())
        if life.ending is None:
            life.turn_queue.ask(life.turn)
        else:
            life.fail_turn()
        return life.turn.answer

    @property
    def queued(self) -> bool:
        return bool(self._life and self._life.turn and self._life.turn.id is None)

    def tell(self, notice: Notice) -> None:
        if isinstance(notice, Faulted):
            self.fault = notice
            self.output.note(f"{notice.kind} fault in match {self._match_id}: {notice.detail}")
        self._write(self._encoder.notice(notice))

    async def leave(self) -> None:
        if self._life is not None:
            await asyncio.shield(self._life.end(FaultKind.ABSENT, ""))

    async def _begin(self) -> str | None:
        """Starts the program. Returns why it did not get ready, if it didn't."""
        life = self._life = _Life(self.output, self._clock, self._limits)
        try:
            life.process = await self._start(life)
        finally:
            life.begun.set()
        self._clock.call_at(self._clock.now() + self._limits.startup_s, life.settled.set)
        await life.settled.wait()
        if life.ready:
            return None
        silent = f'no {{"ready": {{}}}} in {self._limits.startup_s:g} s: is stdout flushed?'
        _, cause = await asyncio.shield(life.end(FaultKind.ABSENT, silent))
        return f"it didn't start: {cause}"

    def _send(self, turn_id: int, clock: Clock, view: View) -> None:
        self._write(self._encoder.turn(turn_id, clock, view))

    def _write(self, line: bytes) -> None:
        if self._life and self._life.process and self._life.ending is None:
            self._life.process.write(line)
