"""One process of a bridged bot: the seat that it holds, and the turn that it is answering."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, TypeAlias

from arena.link import Outbox
from arena.players import Answer
from arena.v1 import play_pb2
from arena_cli.bridge.messages import read_answer, turn_line
from arena_core.base.limits import Limits
from arena_core.processes.driver import Starter, StdioDriver
from arena_core.processes.reply_reader import Reply
from arena_core.referee.seat import HostError

_LONGEST_SHOWN_BYTES: Final = 64 * 1024

SeatKey: TypeAlias = tuple[str, int]
"""A match's id and a seat's number."""


@dataclass(eq=False)
class OpenTurn:
    """A turn that has no reply yet. Its `outbox` changes if it is sent again after a reconnect."""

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
    """Calls `changed` when it becomes ready, and when it has answered."""

    def __init__(
        self, limits: Limits, show: Callable[[str], None], changed: Callable[[], None]
    ) -> None:
        self.seat: SeatKey | None = None
        self.open_turn: OpenTurn | None = None
        self.asked_at_s = time.monotonic()
        self.has_answered = False
        self._changed = changed
        self._ended = asyncio.Event()
        self._stdout, self._stderr = _LinePrinter(show), _LinePrinter(show)
        self.driver: Final = StdioDriver(
            limits,
            stdout=self._stdout,
            stderr=self._stderr,
            on_reply=self._on_reply,
            on_end=self._ended.set,
        )

    @property
    def idle(self) -> bool:
        started = self.driver.process is not None and self.driver.startup_s is not None
        return started and self.open_turn is None and self.driver.ending is None

    async def run(self, start: Starter) -> str:
        """Runs the process until it ends or is given up, and returns the cause."""
        try:
            await self.driver.launch(start)
            if await self.driver.wait_ready() is None:
                self._changed()
            await self._ended.wait()
        except HostError as error:
            return str(error)
        finally:
            ending = await self.driver.stop()
            self._stdout.flush()
            self._stderr.flush()
        return ending.cause

    def play(self, open_turn: OpenTurn) -> None:
        self.open_turn, self.asked_at_s = open_turn, time.monotonic()
        self.driver.write(turn_line(open_turn.turn))

    def give_up(self) -> None:
        waited_s = time.monotonic() - self.asked_at_s
        self.driver.stop(f"no reply in {waited_s:.1f} s: is stdout flushed?")

    def _on_reply(self, reply: Reply) -> None:
        if (open_turn := self.open_turn) and reply.id == open_turn.turn.id:
            self.open_turn, self.has_answered = None, True
            open_turn.answer(read_answer(reply))
            self._changed()


class _LinePrinter:
    """An `OutputLog` that shows each line as it is completed, and a very long one in pieces."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._rest = b""

    def add(self, data: bytes) -> None:
        *lines, self._rest = (self._rest + data).split(b"\n")
        for line in lines:
            self._show(line.decode(errors="replace").removesuffix("\r").expandtabs())
        if len(self._rest) > _LONGEST_SHOWN_BYTES:
            self.flush()

    def note(self, text: str) -> None:
        self._show(f"[arena] {text}")

    def flush(self) -> None:
        if self._rest:
            self.add(b"\n")
