"""One bot's open turns: its capacity, their clocks, and what becomes of each reply."""

import asyncio
import math
import secrets
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arena_core.referee.clock import FairClock
from arena_core.referee.seat import Answer, FaultKind
from scopone import Clock, View, card, cards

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
    id: int | None = None
    used_s: float = 0.0
    """Time spent on it over connections that have since closed."""
    started_s: float = 0.0
    due_s: float = math.inf

    def fail(self, now_s: float, kind: FaultKind, detail: str) -> None:
        """Ends a turn whose clock is not running."""
        if not self.answer.done():
            timing = (now_s - self.used_s, self.used_s * 1000)
            sent = self.id is not None
            self.answer.set_result(Answer(*timing, fault=kind, detail=detail, sent=sent))


class TurnQueue:
    """Hands turns to a bot, no more at once than its capacity.

    A turn's clock runs only while it holds a slot. A turn that times out keeps its slot until the
    late reply; if that has not come `late_s` later, the queue calls `on_frozen`.

    Anyone can challenge a bot to practice, so practice must not cost it a tournament: a silent
    practice turn forfeits only practice, until it has taken as long as a tournament turn may.
    """

    def __init__(self, clock: FairClock, late_s: float, on_frozen: Callable[[], None]) -> None:
        self.capacity = self.turns_sent = 0
        self._clock = clock
        self._late_s = late_s
        self._on_frozen = on_frozen
        self._slots: dict[int, Turn] = {}
        self._to_resend: list[Turn] = []
        self._waiting: deque[Turn] = deque()
        self._waiting_practice: deque[Turn] = deque()
        self._alarm_s = math.inf
        # A random start keeps a reply meant for an earlier server from fitting a turn of this one.
        self._last_id = secrets.randbelow(_IDS // 2)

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
        self._slots.clear()

    def ask(self, turn: Turn) -> None:
        (self._waiting_practice if turn.practice else self._waiting).append(turn)
        self._fill_slots()

    def reply(self, turn_id: int, played: str, captured: Sequence[str], error: str) -> None:
        """Takes a bot's reply. One that fits no open turn is dropped."""
        turn = self._slots.pop(turn_id, None)
        if turn is None:
            return
        if not turn.answer.done():
            now_s = self._clock.now()
            if now_s > turn.due_s:
                turn.answer.set_result(_timeout(turn))
            else:
                turn.answer.set_result(_answer(turn, now_s, played, captured, error))
        self._fill_slots()

    def _fill_slots(self) -> None:
        while len(self._slots) < self.capacity and (
            queue := self._waiting or self._waiting_practice
        ):
            self._send(queue.popleft())

    def _send(self, turn: Turn) -> None:
        if turn.answer.done():
            return
        if turn.id is None:
            turn.id = self._last_id = (self._last_id + 1) % _IDS
        turn.started_s = self._clock.now() - turn.used_s
        turn.due_s = turn.started_s + (turn.clock.move_ms + turn.clock.bank_ms) / 1000
        self._slots[turn.id] = turn
        self.turns_sent += 1
        self._set_alarm(turn.due_s)
        turn.send(turn.id, _time_left(turn) if turn.used_s else turn.clock, turn.view)

    def _set_alarm(self, when_s: float) -> None:
        # One alarm for the earliest deadline, rather than one for each turn: most turns set none.
        if when_s < self._alarm_s:
            self._alarm_s = when_s
            self._clock.call_at(when_s, self._check_deadlines)

    def _check_deadlines(self) -> None:
        now_s = self._clock.now()
        if now_s < self._alarm_s:
            return
        self._alarm_s = math.inf
        for turn in list(self._slots.values()):
            if now_s < turn.due_s:
                self._set_alarm(turn.due_s)
                continue
            if not turn.answer.done():
                turn.answer.set_result(_timeout(turn))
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


def _time_left(turn: Turn) -> Clock:
    move_ms = turn.clock.move_ms - math.ceil(turn.used_s * 1000)
    return Clock(max(0, move_ms), max(0, turn.clock.bank_ms + min(0, move_ms)))


def _timeout(turn: Turn) -> Answer:
    allowed_ms = sum(turn.clock)
    detail = f"no reply within {allowed_ms:,} ms"
    return Answer(turn.started_s, allowed_ms, fault=FaultKind.TIMEOUT, detail=detail)


def _answer(turn: Turn, now_s: float, played: str, captured: Sequence[str], error: str) -> Answer:
    timing = (turn.started_s, (now_s - turn.started_s) * 1000)
    if error:
        return Answer(*timing, fault=FaultKind.CRASH, detail=error[:_DETAIL_CHARS])
    try:
        return Answer(*timing, card(played), cards(captured) if captured else None)
    except ValueError as not_a_card:
        return Answer(*timing, fault=FaultKind.ILLEGAL, detail=str(not_a_card)[:_DETAIL_CHARS])
