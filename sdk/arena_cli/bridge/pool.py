"""Gives each seat of each match a process of its own, and keeps spare ones started.

The server may seat a bot at any number of tables, and a turn's clock is running when it arrives.
So when a new seat can't have a process in time, it takes over another seat's. That is safe for a
bot that plays from the view alone, and better than a fault for any other.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from arena.errors import InvalidError
from arena.link import Frame, Outbox
from arena.players import Crash
from arena.v1 import play_pb2
from arena.views import read_fault
from arena_cli.bridge.messages import notice_line
from arena_cli.bridge.process import BridgedProcess, OpenTurn, SeatKey
from arena_core.base.limits import Limits
from arena_core.processes.driver import Starter

_FROZEN_AFTER_S: Final = 2.0
"""How far past its deadline a process counts as frozen: before the server drops the stream."""
_ABANDONED_S: Final = 300.0
"""A match's end may never come, as when its job is played again."""
_RETRY_S: Final = 5.0
"""The pause in starting spares after a process has ended without ever answering."""


@dataclass(frozen=True, kw_only=True)
class PoolSize:
    warm: int
    """Processes kept ready for seats to come."""
    most: int


class SeatProcessPool:
    """`status` takes the bridge's own remarks, and `show` each line of the bot's output."""

    def __init__(
        self,
        start: Starter,
        limits: Limits,
        sizing: PoolSize,
        status: Callable[[str], None],
        show: Callable[[str], None],
    ) -> None:
        self._start = start
        self._limits = limits
        self._sizing = sizing
        self._status = status
        self._show = show
        self._loop = asyncio.get_running_loop()
        self._processes: dict[BridgedProcess, asyncio.Task[None]] = {}
        self._seated: dict[SeatKey, BridgedProcess] = {}
        self._waiting: list[OpenTurn] = []
        self._warmed: asyncio.Future[None] = self._loop.create_future()
        self._pause: asyncio.TimerHandle | None = None
        self._has_taken_over = False
        self._closed = False

    async def warm_up(self) -> None:
        """Starts the first processes. Raises `InvalidError` if one of them fails."""
        self._dispatch()
        await self._warmed

    def deliver(self, frame: Frame) -> None:
        messages, outbox = frame
        for message in messages:
            match kind := message.WhichOneof("kind"):
                case "turn":
                    self._queue_turn(message.turn, outbox)
                case "deal_result" | "match_result" | "fault":
                    self._pass_notice(kind, getattr(message, kind))
        self._dispatch()

    async def close(self) -> None:
        self._closed = True
        for task in self._processes.values():
            task.cancel()
        await asyncio.gather(*self._processes.values(), return_exceptions=True)

    def _queue_turn(self, turn: play_pb2.Turn, outbox: Outbox) -> None:
        open_turn = OpenTurn(turn, outbox)
        process = self._seated.get(open_turn.seat)
        if (
            process
            and process.open_turn
            and (process.open_turn.turn.id, process.open_turn.seat) == (turn.id, open_turn.seat)
        ):
            process.open_turn.outbox = outbox
            return
        deadline_s = (turn.move_ms + turn.bank_ms) / 1000
        open_turn.expiry = self._loop.call_later(
            deadline_s + _FROZEN_AFTER_S, self._expire, open_turn
        )
        self._waiting.append(open_turn)

    def _pass_notice(
        self, kind: str, notice: play_pb2.DealResult | play_pb2.MatchResult | play_pb2.Fault
    ) -> None:
        seat = notice.match_id, notice.seat
        if process := self._seated.get(seat):
            process.driver.write(notice_line(kind, notice))
        if isinstance(notice, play_pb2.Fault):
            self._status(str(read_fault(notice)))
        elif isinstance(notice, play_pb2.MatchResult):
            self._unseat(seat)
            for open_turn in [open_turn for open_turn in self._waiting if open_turn.seat == seat]:
                self._drop(open_turn, "the match is over")

    def _expire(self, open_turn: OpenTurn) -> None:
        if open_turn in self._waiting:
            self._drop(open_turn, "no process was ready in time")
        for process in self._processes:
            if process.open_turn is open_turn:
                process.give_up()

    def _drop(self, open_turn: OpenTurn, reason: str) -> None:
        """Even a turn that has timed out needs a reply, to free its slot."""
        self._waiting.remove(open_turn)
        open_turn.answer(Crash.because(reason))

    def _dispatch(self) -> None:
        if self._closed:
            return
        for open_turn in self._waiting[:]:
            if not open_turn.outbox.open:
                self._drop(open_turn, "the connection was lost")
            elif (
                process := self._seated.get(open_turn.seat) or self._seat(open_turn)
            ) and process.idle:
                self._waiting.remove(open_turn)
                process.play(open_turn)
        self._start_more()

    def _seat(self, open_turn: OpenTurn) -> BridgedProcess | None:
        idle = [process for process in self._processes if process.idle]
        process = next((each for each in idle if each.seat is None), None)
        if idle and not process:
            process = self._take_over(idle, open_turn.turn)
        if process:
            self._unseat(process.seat)
            process.seat = open_turn.seat
            self._seated[open_turn.seat] = process
        return process

    def _take_over(self, idle: list[BridgedProcess], turn: play_pb2.Turn) -> BridgedProcess | None:
        """Another seat's process, unless it is better to wait for a new one."""
        idle.sort(key=lambda process: process.asked_at_s)
        if time.monotonic() - idle[0].asked_at_s > _ABANDONED_S:
            return idle[0]
        startup_s = max(process.driver.startup_s or 0 for process in idle)
        if len(self._seated) >= self._sizing.most:
            cause = "the bot has more seats than processes (raise --processes)"
        elif 1000 * startup_s > (turn.move_ms + turn.bank_ms) / 2:
            cause = f"the bot takes {startup_s:.1f} s to start (raise --warm)"
        else:
            return None
        if not self._has_taken_over:
            self._has_taken_over = True
            self._status(f"a process will change seats in mid-match, since {cause}")
        return idle[-1]  # The one just used: the others then keep their seats.

    def _unseat(self, seat: SeatKey | None) -> None:
        if seat in self._seated:
            self._seated.pop(seat).seat = None

    def _start_more(self) -> None:
        """Starts a process for each turn that lacks one. Spares start singly, to spare the CPU."""
        free = [
            process for process in self._processes if process.seat is None and not process.open_turn
        ]
        starting = sum(not process.idle for process in free)
        needed = (
            len({open_turn.seat for open_turn in self._waiting} - self._seated.keys()) - starting
        )
        room = self._sizing.most - len(self._processes)
        if not starting and not self._pause and len(free) < self._sizing.warm:
            needed = max(needed, 1)
        for _ in range(min(needed, room)):
            process = BridgedProcess(self._limits, self._show, self._dispatch)
            self._processes[process] = asyncio.create_task(self._run(process))
        if not self._warmed.done() and not starting and min(needed, room) <= 0:
            self._warmed.set_result(None)

    async def _run(self, process: BridgedProcess) -> None:
        ending = await process.run(self._start)
        del self._processes[process]
        self._unseat(process.seat)
        if not self._warmed.done():
            self._closed = True
            self._warmed.set_exception(InvalidError(f"the bot can't start: {ending}"))
            return
        self._status(f"a process of the bot was lost, and will be replaced: {ending}")
        if process.open_turn:
            process.open_turn.answer(Crash.because(ending))
        elif process.driver.startup_s is None and self._waiting:
            self._drop(self._waiting[0], ending)
        if not process.has_answered and not self._pause:
            self._pause = self._loop.call_later(_RETRY_S, self._resume)
        self._dispatch()

    def _resume(self) -> None:
        self._pause = None
        self._dispatch()
