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
from arena_cli.bridge.messages import news_line
from arena_cli.bridge.process import BridgedProcess, OpenTurn, SeatKey
from arena_core.base.limits import Limits
from arena_core.processes.driver import Starter

_LATE_S: Final = 2.0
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
        self._workers: dict[BridgedProcess, asyncio.Task[None]] = {}
        self._seated: dict[SeatKey, BridgedProcess] = {}
        self._waiting: list[OpenTurn] = []
        self._warmed: asyncio.Future[None] = self._loop.create_future()
        self._pause: asyncio.TimerHandle | None = None
        self._has_taken_over = False
        self._closed = False

    async def warm_up(self) -> None:
        """Starts the first processes. Raises `InvalidError` if one of them fails."""
        self._arrange()
        await self._warmed

    def deliver(self, frame: Frame) -> None:
        messages, outbox = frame
        for message in messages:
            match kind := message.WhichOneof("kind"):
                case "turn":
                    self._ask(message.turn, outbox)
                case "deal_result" | "match_result" | "fault":
                    self._tell(kind, getattr(message, kind))
        self._arrange()

    async def close(self) -> None:
        self._closed = True
        for task in self._workers.values():
            task.cancel()
        await asyncio.gather(*self._workers.values(), return_exceptions=True)

    def _ask(self, turn: play_pb2.Turn, outbox: Outbox) -> None:
        ask = OpenTurn(turn, outbox)
        worker = self._seated.get(ask.seat)
        if worker and worker.ask and (worker.ask.turn.id, worker.ask.seat) == (turn.id, ask.seat):
            worker.ask.outbox = outbox
            return
        deadline_s = (turn.move_ms + turn.bank_ms) / 1000
        ask.expiry = self._loop.call_later(deadline_s + _LATE_S, self._expire, ask)
        self._waiting.append(ask)

    def _tell(
        self, kind: str, news: play_pb2.DealResult | play_pb2.MatchResult | play_pb2.Fault
    ) -> None:
        seat = news.match_id, news.seat
        if worker := self._seated.get(seat):
            worker.driver.write(news_line(kind, news))
        if isinstance(news, play_pb2.Fault):
            self._status(str(read_fault(news)))
        elif isinstance(news, play_pb2.MatchResult):
            self._unseat(seat)
            for ask in [ask for ask in self._waiting if ask.seat == seat]:
                self._drop(ask, "the match is over")

    def _expire(self, ask: OpenTurn) -> None:
        if ask in self._waiting:
            self._drop(ask, "no process was ready in time")
        for worker in self._workers:
            if worker.ask is ask:
                worker.give_up()

    def _drop(self, ask: OpenTurn, reason: str) -> None:
        """Even a turn that has timed out needs a reply, to free its slot."""
        self._waiting.remove(ask)
        ask.answer(Crash.because(reason))

    def _arrange(self) -> None:
        if self._closed:
            return
        for ask in self._waiting[:]:
            if not ask.outbox.open:
                self._drop(ask, "the connection was lost")
            elif (worker := self._seated.get(ask.seat) or self._seat(ask)) and worker.idle:
                self._waiting.remove(ask)
                worker.play(ask)
        self._start_more()

    def _seat(self, ask: OpenTurn) -> BridgedProcess | None:
        idle = [worker for worker in self._workers if worker.idle]
        worker = next((each for each in idle if each.seat is None), None)
        if idle and not worker:
            worker = self._take_over(idle, ask.turn)
        if worker:
            self._unseat(worker.seat)
            worker.seat = ask.seat
            self._seated[ask.seat] = worker
        return worker

    def _take_over(self, idle: list[BridgedProcess], turn: play_pb2.Turn) -> BridgedProcess | None:
        """Another seat's process, unless it is better to wait for a new one."""
        idle.sort(key=lambda worker: worker.asked_at_s)
        if time.monotonic() - idle[0].asked_at_s > _ABANDONED_S:
            return idle[0]
        startup_s = max(worker.driver.startup_s or 0 for worker in idle)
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
        free = [worker for worker in self._workers if worker.seat is None and not worker.ask]
        starting = sum(not worker.idle for worker in free)
        needed = len({ask.seat for ask in self._waiting} - self._seated.keys()) - starting
        room = self._sizing.most - len(self._workers)
        if not starting and not self._pause and len(free) < self._sizing.warm:
            needed = max(needed, 1)
        for _ in range(min(needed, room)):
            worker = BridgedProcess(self._limits, self._show, self._arrange)
            self._workers[worker] = asyncio.create_task(self._run(worker))
        if not self._warmed.done() and not starting and min(needed, room) <= 0:
            self._warmed.set_result(None)

    async def _run(self, worker: BridgedProcess) -> None:
        ending = await worker.run(self._start)
        del self._workers[worker]
        self._unseat(worker.seat)
        if not self._warmed.done():
            self._closed = True
            self._warmed.set_exception(InvalidError(f"the bot can't start: {ending}"))
            return
        self._status(f"a process of the bot was lost, and will be replaced: {ending}")
        if worker.ask:
            worker.ask.answer(Crash.because(ending))
        elif worker.driver.startup_s is None and self._waiting:
            self._drop(self._waiting[0], ending)
        if not worker.has_answered and not self._pause:
            self._pause = self._loop.call_later(_RETRY_S, self._resume)
        self._arrange()

    def _resume(self) -> None:
        self._pause = None
        self._arrange()
