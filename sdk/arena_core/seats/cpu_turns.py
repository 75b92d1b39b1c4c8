"""One process's turns under the CPU clock."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arena_core.processes.cpu_meter import CpuMeter
from arena_core.referee.clock import RefereeClock
from arena_core.referee.plan import wall_limit_ms
from arena_core.referee.seat import Answer, FaultKind
from arena_core.seats.turn_queue import Turn, parse_reply, time_left

_CHECK_S = 0.05


@dataclass
class _SentTurn:
    turn: Turn
    checked: tuple[float, float] | None = None
    """The time and the meter's `waited_s` at the last check. A quick turn is never checked."""
    real_s: float = 0.0
    """Real time less waits for a CPU: since its first check, and then since its timeout."""


class CpuTurnQueue:
    """Charges a turn all the CPU time that no earlier turn of the match has paid for.

    A turn that times out pays its allowance and margin, and leaves the rest to the next. That one
    waits for the late reply; if it has not come `late_s` later, the queue calls `on_frozen`.
    """

    def __init__(
        self, clock: RefereeClock, meter: CpuMeter, late_s: float, on_frozen: Callable[[], None]
    ) -> None:
        self._clock = clock
        self._meter = meter
        self._late_s = late_s
        self._on_frozen = on_frozen
        self._paid_s = 0.0
        self._sent: _SentTurn | None = None
        self._waiting: Turn | None = None
        self._last_id = 0
        self._check_is_set = False

    def begin_match(self) -> None:
        self._paid_s = self._meter.used_s()

    def ask(self, turn: Turn) -> None:
        if self._sent:
            self._waiting = turn
            return
        turn.id = self._last_id = self._last_id + 1
        turn.started_s, turn.left_s = self._clock.now(), time.monotonic()
        # In whole milliseconds, or reading a notice would take one off every turn's clock.
        turn.used_s = int(self._owed_s() * 1000) / 1000
        self._sent = _SentTurn(turn)
        self._set_check()
        turn.send(turn.id, time_left(turn), turn.view)

    def reply(self, turn_id: int, played: str, captured: Sequence[str], error: str) -> None:
        """Takes a bot's reply. One that fits no open turn is dropped."""
        sent = self._sent
        if sent is None or sent.turn.id != turn_id:
            return
        turn, wall_ms = sent.turn, _wall_ms(sent.turn)
        if not turn.answer.done() and not self._times_out(sent, owed_s := self._owed_s()):
            self._paid_s += owed_s
            move, fault, detail = parse_reply(played, captured, error)
            answer = Answer(turn.started_s, owed_s * 1000, *move, fault, detail, wall_ms=wall_ms)
            turn.answer.set_result(answer)
        if turn.late_reply:
            turn.late_reply.set_result(_wall_ms(turn))
        waiting, self._sent, self._waiting = self._waiting, None, None
        if waiting:
            self.ask(waiting)

    def pause(self) -> None:
        """For when the process has ended."""
        if self._sent:
            turn = self._sent.turn
            turn.used_s = min(self._owed_s(), _limit_ms(turn) / 1000)
        self._sent = self._waiting = None

    def _owed_s(self) -> float:
        return self._meter.used_s() - self._paid_s

    def _set_check(self) -> None:
        if not self._check_is_set:
            self._check_is_set = True
            # Not the referee's alarm, which would wake the loop ten times as often.
            asyncio.get_running_loop().call_later(_CHECK_S, self._check)

    def _check(self) -> None:
        self._check_is_set = False
        if (sent := self._sent) is None:
            return
        now_s = self._clock.now()
        if now_s - sent.turn.started_s >= _CHECK_S:
            waited_s = self._meter.waited_s()
            if sent.checked:
                # A reply may have lain unread during a stall of the loop, so a stall counts little.
                step_s = now_s - sent.checked[0] - (waited_s - sent.checked[1])
                sent.real_s += min(step_s, 2 * _CHECK_S)
            sent.checked = now_s, waited_s
        limit_ms = wall_limit_ms(sum(sent.turn.clock))
        if sent.turn.answer.done():
            if sent.real_s > self._late_s:
                self._on_frozen()
                return
        elif not self._times_out(sent, self._owed_s()) and sent.real_s > limit_ms / 1000:
            self._time_out(sent, f"no reply within {limit_ms:,.0f} ms of real time")
        self._set_check()

    def _times_out(self, sent: _SentTurn, owed_s: float) -> bool:
        if is_over := owed_s * 1000 > _limit_ms(sent.turn):
            detail = f"no reply within {sum(sent.turn.clock):,} ms of CPU time"
            if earlier_ms := sent.turn.used_s * 1000:
                detail += f"; it had used {earlier_ms:,.0f} ms before the turn began"
            self._time_out(sent, detail)
        return is_over

    def _time_out(self, sent: _SentTurn, detail: str) -> None:
        turn = sent.turn
        charged_ms = min(self._owed_s() * 1000, _limit_ms(turn))
        self._paid_s += charged_ms / 1000
        sent.real_s, turn.late_reply = 0.0, turn.answer.get_loop().create_future()
        answer = Answer(turn.started_s, charged_ms, fault=FaultKind.TIMEOUT, detail=detail)
        turn.answer.set_result(answer._replace(wall_ms=_wall_ms(turn), late_reply=turn.late_reply))


def _limit_ms(turn: Turn) -> int:
    return sum(turn.clock) + turn.margin_ms


def _wall_ms(turn: Turn) -> float:
    return (time.monotonic() - turn.left_s) * 1000
