"""One process of a bridged bot, from its start to its end."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Final, TypeAlias

from arena.link import Outbox
from arena.players import Answer
from arena.v1 import play_pb2
from arena_cli.bridge.messages import read_answer, turn_line
from arena_core.processes.interface import OutputSink, Process
from arena_core.processes.reply_reader import Ready, Reply, parse_line
from arena_core.referee.seat import HostError

_LINE_BYTES: Final = 64 * 1024
_FLUSH_HINT: Final = "is stdout flushed?"

Start: TypeAlias = Callable[[OutputSink], Awaitable[Process]]
SeatKey: TypeAlias = tuple[str, int]
"""A match's id and a seat's number."""


@dataclass(eq=False)
class OpenTurn:
    """An open turn. Its `outbox` changes if it is sent again after a reconnect."""

    turn: play_pb2.Turn
    outbox: Outbox
    expiry: asyncio.TimerHandle | None = None

    @property
    def seat(self) -> SeatKey:
        return self.turn.match_id, self.turn.view.seat

    def answer(self, answer: Answer) -> None:
        if self.expiry:
            self.expiry.cancel()
        self.outbox.reply(self.turn.id, answer)


class BridgedProcess:
    """A process's `OutputSink`. Calls `changed` when it becomes ready, and when it has answered."""

    def __init__(self, show: Callable[[str], None], changed: Callable[[], None]) -> None:
        self.startup_s: float | None = None
        """Set once it has said that it is ready."""
        self.seat: SeatKey | None = None
        self.ask: OpenTurn | None = None
        self.asked_at_s = self._started_at_s = time.monotonic()
        self.has_answered = False
        self._show = show
        self._changed = changed
        self._process: Process | None = None
        self._over: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        self._stdout = _Lines(self._heard)
        self._stderr = _Lines(self._shown)

    @property
    def idle(self) -> bool:
        started = self._process is not None and self.startup_s is not None
        return started and self.ask is None and not self._over.done()

    async def run(self, start: Start, allowance_s: float) -> str:
        """Runs the process until it ends or is given up, and says which."""
        try:
            self._process = await start(self)
        except HostError as error:
            return str(error)
        try:
            self._changed()
            await asyncio.wait([self._over], timeout=allowance_s)
            if self.startup_s is None:
                self._end(f'it did not print {{"ready": {{}}}} in {allowance_s:g} s: {_FLUSH_HINT}')
            reason = await self._over
        finally:
            ending = await self._process.stop()
        return reason or ending or "it ended"

    def play(self, ask: OpenTurn) -> None:
        self.ask, self.asked_at_s = ask, time.monotonic()
        self.write(turn_line(ask.turn))

    def write(self, line: bytes) -> None:
        if self._process:
            self._process.write(line)

    def give_up(self) -> None:
        self._end(f"no reply in {time.monotonic() - self.asked_at_s:.1f} s: {_FLUSH_HINT}")

    def stdout(self, data: bytes) -> None:
        self._stdout.feed(data)

    def stderr(self, data: bytes) -> None:
        self._stderr.feed(data)

    def ended(self) -> None:
        self._stdout.finish()
        self._stderr.finish()
        self._end(None)

    def _end(self, reason: str | None) -> None:
        if not self._over.done():
            self._over.set_result(reason)

    def _heard(self, line: bytes) -> None:
        message, ask = parse_line(line), self.ask
        if isinstance(message, Ready) and self.startup_s is None:
            self.startup_s = time.monotonic() - self._started_at_s
        elif ask and isinstance(message, Reply) and message.id == ask.turn.id:
            self.ask, self.has_answered = None, True
            ask.answer(read_answer(message))
        else:
            self._shown(line)
            return
        self._changed()

    def _shown(self, line: bytes) -> None:
        self._show(line.decode(errors="replace").removesuffix("\r").expandtabs())


class _Lines:
    """Cuts a stream into lines; one that is too long comes in pieces."""

    def __init__(self, take: Callable[[bytes], None]) -> None:
        self._take = take
        self._rest = b""

    def feed(self, data: bytes) -> None:
        *lines, self._rest = (self._rest + data).split(b"\n")
        for line in lines:
            self._take(line)
        if len(self._rest) > _LINE_BYTES:
            self.finish()

    def finish(self) -> None:
        rest, self._rest = self._rest, b""
        if rest:
            self._take(rest)
