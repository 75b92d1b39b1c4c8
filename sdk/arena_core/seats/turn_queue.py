"""One bot's open turns: its capacity, their clocks, and what becomes of each reply."""

import asyncio
import math
import secrets
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from arena_core.referee.clock import Arrival, RefereeClock
from arena_core.referee.seat import Answer, FaultKind
from arena_core.seats.backlog import Backlog
from scopone import Card, Cards, Clock, View, card, cards

_IDS = 2**31  # so that an id fits every language's plain integer
_DETAIL_CHARS = 500
_RECHECK_S = 0.1
_STILL_THINKING = "an earlier turn is still unanswered, long after its deadline"


@dataclass(slots=True, eq=False)
class Turn:
    """A request for a move, from the moment it is asked until it is answered."""

    view: View
    clock: Clock
    send: Callable[[int, Clock, View], None]
    """Puts the turn on the wire, given its id and the time that it has left."""
    answer: asyncio.Future[Answer]
    practice: bool = False
    margin_ms: int = 0
    id: int | None = None
    used_s: float = 0.0
    """Time already charged to it: over connections that have closed, or by an earlier overrun."""
    started_s: float = 0.0
    due_s: float = math.inf
    left_s: float = 0.0
    """When it first left for the bot, by `time.monotonic`."""
    late_reply: asyncio.Future[float] | None = None
    """Once it has timed out: see `Answer`."""

    def fail(self, now_s: float, kind: FaultKind, detail: str) -> None:
        """Ends a turn whose clock is not running."""
        if not self.answer.done():
            timing = (now_s - self.used_s, self.used_s * 1000)
            answer = Answer(*timing, fault=kind, detail=detail, sent=self.id is not None)
            if answer.sent:
                wall_ms = (time.monotonic() - self.left_s) * 1000
                answer = answer._replace(wall_ms=wall_ms, excused_ms=wall_ms - answer.elapsed_ms)
            self.answer.set_result(answer)


class TurnQueue:
    """Hands turns to a bot, no more at once than its capacity.

    A turn's clock runs only while it holds a slot, which takes the consent of admission control.
    A turn that times out keeps its slot until the late reply; if that has not come `late_s` later,
    the queue calls `on_frozen`.

    Anyone can challenge a bot to practice, so practice must not cost it a tournament: a silent
    practice turn forfeits only practice, until it has taken as long as a tournament turn may.
    """

    def __init__(self, clock: RefereeClock, late_s: float, on_frozen: Callable[[], None]) -> None:
        self.capacity = self.turns_sent = 0
        self._clock = clock
        self._admission = clock.admission
        self._backlog = Backlog(clock)
        self._late_s = late_s
        self._on_frozen = on_frozen
        self._slots: dict[int, Turn] = {}
        self._to_resend: list[Turn] = []
        self._waiting: deque[Turn] = deque()
        self._waiting_practice: deque[Turn] = deque()
        self._alarm_s = math.inf
        # A random start keeps a reply meant for an earlier server from fitting a turn of this one.
        self._last_id = secrets.randbelow(_IDS // 2)

    @property
    def in_flight(self) -> int:
        return len(self._slots)

    @property
    def sendable(self) -> int:
        waiting = len(self._waiting) + len(self._waiting_practice)
        return max(0, min(waiting, self.capacity - len(self._slots)))

    def oldest_s(self) -> float:
        """For how long the oldest turn in flight has been out."""
        return next((self._clock.now() - turn.started_s for turn in self._slots.values()), 0.0)

    def open(self, capacity: int) -> None:
        """Resends in-flight turns even above capacity; otherwise their clocks would stay paused."""
        self.capacity = capacity
        while self._to_resend:
            self._send(self._to_resend.pop(0))
        self._fill_slots()

    def pause(self) -> None:
        """Stops the clocks. Open turns go first once the queue opens, with their time used."""
        now_s = self._clock.now()
        self.capacity = 0
        for turn in self._slots.values():
            if not turn.answer.done():
                turn.used_s = now_s - turn.started_s
                self._to_resend.append(turn)
        freed = len(self._slots)
        self._slots.clear()
        self._admission.release(freed)

    def ask(self, turn: Turn) -> None:
        (self._waiting_practice if turn.practice else self._waiting).append(turn)
        self._fill_slots()

    def reply(
        self,
        turn_id: int,
        played: str,
        captured: Sequence[str],
        error: str,
        arrival: Arrival | None = None,
    ) -> None:
        """Takes a bot's reply. One that fits no open turn is dropped."""
        turn = self._slots.pop(turn_id, None)
        if turn is None:
            return
        if not turn.answer.done():
            turn.answer.set_result(self._judge(turn, arrival, played, captured, error))
        self._backlog.count_reply(turn.started_s, len(self._slots))
        if turn.late_reply:
            real_s = arrival.latest_s if arrival else self._clock.now() + self._clock.stopped_s
            turn.late_reply.set_result((real_s - turn.left_s) * 1000)
        self._admission.release(1)
        self._fill_slots()

    def departed(self, turns: int) -> None:
        """Restarts the clocks of the latest turns sent, which a stall has kept until now.

        Only the loop's own delay is given back: a bot that won't read holds its turns up itself.
        """
        if behind_s := self._clock.behind_s():
            now_s = self._clock.now()
            for turn in islice(reversed(self._slots.values()), turns):
                if not turn.answer.done() and not turn.used_s:
                    delay_s = min(now_s - turn.started_s, behind_s)
                    turn.started_s += delay_s
                    turn.due_s += delay_s
                    turn.left_s += delay_s

    def send_admitted(self) -> None:
        if self.sendable:
            self._send((self._waiting or self._waiting_practice).popleft())
        if self.sendable:
            self._admission.enqueue(self, practice=not self._waiting)

    def _fill_slots(self) -> None:
        while len(self._slots) < self.capacity and (
            queue := self._waiting or self._waiting_practice
        ):
            if self._admission.in_flight >= self._admission.limit:
                self._admission.enqueue(self, practice=not self._waiting)
                return
            self._send(queue.popleft())

    def _judge(
        self, turn: Turn, arrival: Arrival | None, played: str, captured: Sequence[str], error: str
    ) -> Answer:
        """A reply is late only if it is known to have arrived late."""
        clock = self._clock
        now_s = clock.now()
        if arrival is None:
            earliest_s, arrived_s, real_s = -math.inf, now_s, now_s + clock.stopped_s
        else:
            real_s = max(arrival.latest_s, turn.left_s)
            earliest_s = arrival.earliest_s - clock.stopped_by(arrival.earliest_s)
            arrived_s = max(real_s - clock.stopped_by(real_s), turn.started_s + turn.used_s)
        if arrived_s > turn.due_s:
            if max(earliest_s, self._backlog.read_until_s()) > turn.due_s:
                return self._timeout(turn)
            arrived_s = turn.due_s
            clock.doubtful_replies += 1
        elapsed_ms, wall_ms = (arrived_s - turn.started_s) * 1000, (real_s - turn.left_s) * 1000
        move, fault, detail = parse_reply(played, captured, error)
        excused_ms = max(0.0, wall_ms - elapsed_ms)
        return Answer(turn.started_s, elapsed_ms, *move, fault, detail, True, wall_ms, excused_ms)

    def _timeout(self, turn: Turn) -> Answer:
        allowed_ms, turn.late_reply = sum(turn.clock), turn.answer.get_loop().create_future()
        excused_ms = max(0.0, turn.started_s + self._clock.stopped_s - turn.left_s) * 1000
        return Answer(
            turn.started_s,
            allowed_ms,
            fault=FaultKind.TIMEOUT,
            detail=f"no reply within {allowed_ms:,} ms",
            wall_ms=allowed_ms + turn.margin_ms + excused_ms,
            excused_ms=excused_ms,
            late_reply=turn.late_reply,
        )

    def _send(self, turn: Turn) -> None:
        if turn.answer.done():
            return
        now_s = self._clock.now()
        if turn.id is None:
            turn.id = self._last_id = (self._last_id + 1) % _IDS
            turn.left_s = now_s + self._clock.stopped_s - turn.used_s
        turn.started_s = now_s - turn.used_s
        turn.due_s = turn.started_s + (sum(turn.clock) + turn.margin_ms) / 1000
        self._slots[turn.id] = turn
        self._admission.in_flight += 1
        self.turns_sent += 1
        self._set_alarm(turn.due_s)
        turn.send(turn.id, time_left(turn) if turn.used_s else turn.clock, turn.view)

    def _set_alarm(self, when_s: float) -> None:
        # One alarm for the earliest deadline, rather than one for each turn: most turns set none.
        if when_s < self._alarm_s:
            self._alarm_s = when_s
            self._clock.call_at(when_s, self._check_deadlines)

    def _check_deadlines(self) -> None:
        if self._clock.now() < self._alarm_s:
            return
        now_s = self._backlog.read_until_s()  # later replies may still be unread
        self._alarm_s = math.inf
        for turn in list(self._slots.values()):
            if now_s < turn.due_s:
                self._set_alarm(turn.due_s)
                continue
            if not turn.answer.done():
                turn.answer.set_result(self._timeout(turn))
            if now_s < turn.due_s + self._late_s:
                self._set_alarm(turn.due_s + self._late_s)
            elif turn.practice and not self._holds_up_a_tournament(turn, now_s):
                while self._waiting_practice:
                    self._waiting_practice.pop().fail(now_s, FaultKind.ABSENT, _STILL_THINKING)
                self._set_alarm(now_s + _RECHECK_S)
            else:
                self._on_frozen()
                return

    def _holds_up_a_tournament(self, practice: Turn, now_s: float) -> bool:
        waiting = next((turn for turn in self._waiting if not turn.answer.done()), None)
        if waiting is None:
            return False
        return now_s >= practice.started_s + sum(waiting.clock) / 1000 + self._late_s


def time_left(turn: Turn) -> Clock:
    move_ms = turn.clock.move_ms - math.ceil(turn.used_s * 1000)
    return Clock(max(0, move_ms), max(0, turn.clock.bank_ms + min(0, move_ms)))


def parse_reply(
    played: str, captured: Sequence[str], error: str
) -> tuple[tuple[Card | None, Cards | None], FaultKind | None, str]:
    if error:
        return (None, None), FaultKind.CRASH, error[:_DETAIL_CHARS]
    try:
        return (card(played), cards(captured) if captured else None), None, ""
    except ValueError as not_a_card:
        return (None, None), FaultKind.ILLEGAL, str(not_a_card)[:_DETAIL_CHARS]
