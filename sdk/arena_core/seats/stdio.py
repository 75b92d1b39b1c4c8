"""A seat held by a process that speaks JSON lines."""

import asyncio
from dataclasses import dataclass

from arena.values import ClockKind, Settings
from arena_core.base.limits import Limits
from arena_core.processes.driver import ProcessEnding, Starter, StdioDriver
from arena_core.processes.json_lines import JsonEncoder
from arena_core.processes.output import OutputBuffer, TurnLabel
from arena_core.processes.reply_reader import Reply
from arena_core.referee.clock import RefereeClock
from arena_core.referee.plan import Timing
from arena_core.referee.seat import Answer, DealEnded, Faulted, HostError, Notice
from arena_core.seats.cpu_turns import CpuTurnQueue
from arena_core.seats.turn_queue import Turn, TurnQueue
from scopone import Clock, View


@dataclass
class StartFailure:
    """Shared by a bot's seats in one job: once it has failed to start, none of them tries."""

    text: str | None = None


class StdioSeat:
    """One process for all the seat's matches; a new one for the next match if it has ended.

    A turn that has to wait for a late reply is charged that wait, and so are the match's later
    turns if one can't pay it all. Otherwise a timeout on a forced move would buy free thought.
    """

    def __init__(
        self,
        start: Starter,
        number: int,
        start_failure: StartFailure,
        clock: RefereeClock,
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
        self._driver: StdioDriver | None = None
        self._turn_queue = TurnQueue(clock, limits.late_s, self._stop_frozen)
        self._turn: Turn | None = None
        self._cpu_turns: CpuTurnQueue | None = None
        """Takes the turn queue's place under the CPU clock."""
        self._timing = Timing.of(Settings(margin_ms=0))
        self._unanswered_id: int | None = None
        self._asked_s = self._owed_s = 0.0
        self._match_id, self._deal = "", 1
        self._encoder = JsonEncoder("", number)

    def set_timing(self, timing: Timing) -> None:
        self._timing = timing

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        if match_id != self._match_id:
            self._deal = 1
            self.output.begin(TurnLabel(match_id, 0, 0))
        self._match_id, self._encoder = match_id, JsonEncoder(match_id, self._number)
        if self._start_failure.text is None and (self._driver is None or self._driver.ending):
            await self.leave()
            if ending := await self._start_process():
                self._start_failure.text = f"it didn't start: {ending.cause}"
        self._owed_s = 0.0
        if self._start_failure.text is None and self._timing.clock is ClockKind.CPU:
            self._cpu_turns = self._cpu_turns or self._new_cpu_turns()
            self._cpu_turns.begin_match()
        return self._start_failure.text

    def ask(self, view: View) -> asyncio.Future[Answer]:
        assert self._driver is not None and view.clock is not None
        self.output.begin(TurnLabel(self._match_id, self._deal, len(view.plays) + 1))
        answer = asyncio.get_running_loop().create_future()
        self._turn = Turn(view, view.clock, self._send, answer, margin_ms=self._timing.margin_ms)
        self._asked_s = self._clock.now()
        if self._unanswered_id is None:
            self._charge_owed(self._turn)
        if self._driver.ending is None:
            (self._cpu_turns or self._turn_queue).ask(self._turn)
        else:
            self._driver.ending.add_done_callback(self._fail_turn)
        return self._turn.answer

    @property
    def exited_with_zero(self) -> bool:
        return bool(self._driver and self._driver.process and self._driver.process.exited_with_zero)

    @property
    def queued(self) -> bool:
        return bool(self._turn and self._turn.id is None)

    def tell(self, notice: Notice) -> None:
        if isinstance(notice, Faulted):
            self.fault = notice
            self.output.note(f"{notice.kind} fault in match {self._match_id}: {notice.detail}")
        elif isinstance(notice, DealEnded):
            self._deal += 1
        if self._driver:
            self._driver.write(self._encoder.notice(notice))

    async def leave(self) -> None:
        if self._driver:
            await self._driver.stop()
            await asyncio.sleep(0)  # If it had only just ended, `_note_cause` has yet to run.

    async def _start_process(self) -> ProcessEnding | None:
        self._turn = self._cpu_turns = self._unanswered_id = None
        driver = StdioDriver(
            self._timing.applied_to(self._limits),
            stdout=self.output,
            stderr=self.output,
            on_reply=self._on_reply,
            on_end=self._on_end,
        )
        self._driver = driver
        self._turn_queue.open(1)
        await driver.launch(self._start, self._clock.call_much_later)
        return await driver.wait_ready()

    def _new_cpu_turns(self) -> CpuTurnQueue:
        assert self._driver is not None and self._driver.process is not None
        if (meter := self._driver.process.cpu_meter) is None:
            raise HostError("a bot's CPU time can't be read. Run: arena doctor")
        return CpuTurnQueue(self._clock, meter, self._limits.late_s, self._stop_frozen)

    def _on_reply(self, reply: Reply) -> None:
        assert self._driver is not None
        arrival = self._driver.arrival()
        if self._cpu_turns:
            self._cpu_turns.reply(*reply)
            return
        if reply[0] == self._unanswered_id:
            self._unanswered_id = None
            if self._turn and self.queued:
                waited_s = self._clock.now() - self._clock.behind_s() - self._asked_s
                self._owed_s += max(0.0, waited_s)
                self._charge_owed(self._turn)
        self._turn_queue.reply(*reply, arrival)

    def _charge_owed(self, turn: Turn) -> None:
        turn.used_s = min(self._owed_s, (sum(turn.clock) + turn.margin_ms) / 1000)
        self._owed_s -= turn.used_s

    def _send(self, turn_id: int, clock: Clock, view: View) -> None:
        assert self._driver is not None
        self._unanswered_id = turn_id
        self._driver.write_turn(self._encoder.turn(turn_id, clock, view))

    def _stop_frozen(self) -> None:
        assert self._driver is not None
        late_s = self._limits.late_s
        self._driver.stop(f"it froze: a turn was still unanswered {late_s:g} s after its deadline")

    def _on_end(self) -> None:
        """Stops the turn's clock at once: finding the cause takes time that is not the bot's."""
        assert self._driver is not None and self._driver.ending is not None
        (self._cpu_turns or self._turn_queue).pause()
        self._driver.ending.add_done_callback(self._note_cause)
        self._driver.ending.add_done_callback(self._fail_turn)

    def _note_cause(self, ending: asyncio.Task[ProcessEnding]) -> None:
        if not ending.cancelled() and not ending.exception() and ending.result().cause:
            self.output.note(ending.result().cause)

    def _fail_turn(self, ending: asyncio.Task[ProcessEnding]) -> None:
        if ending.cancelled() or self._turn is None or self._turn.answer.done():
            return
        if error := ending.exception():
            self._turn.answer.set_exception(error)
        else:
            self._turn.fail(self._clock.now(), *ending.result())
