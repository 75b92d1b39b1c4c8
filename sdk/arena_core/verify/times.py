"""Checks the times of a match's plays against its clock."""

from collections.abc import Collection

from arena.values import ClockKind
from arena_core.match_log.validation import InconsistentLogError
from arena_core.referee.plan import Timing, wall_limit_ms
from arena_core.referee.record import DealRecord, Outcome
from arena_core.referee.seat import FaultKind

_LONGEST_MS = 2**32
_ROUNDING_MS = 0.05
"""The most that a logged time differs from the referee's."""
# A turn's bank is rounded down to a whole millisecond, and a comparison involves several times.
_SLACK_MS = 1 + 4 * _ROUNDING_MS


def check_times(outcome: Outcome, timing: Timing, timed_seats: Collection[int]) -> None:
    """Raises InconsistentLogError if a play in time was late, or a timeout was in time."""
    if not all(0 <= ms < _LONGEST_MS for ms in (timing.move_ms, timing.bank_ms, timing.margin_ms)):
        raise InconsistentLogError("the clock's settings are out of range")
    banks_ms, slacks_ms = [float(timing.bank_ms)] * 4, [_SLACK_MS] * 4
    for number, deal in enumerate(outcome.deals):
        if deal.wall_ms is None:
            continue
        for index, (seat, *_) in enumerate(deal.plays):
            allowed_ms = timing.move_ms + banks_ms[seat]
            if seat in timed_seats and (
                problem := _problem(deal, index, timing, allowed_ms, slacks_ms[seat])
            ):
                raise InconsistentLogError(f"deals[{number}].plays[{index}]: {problem}")
            if deal.faults.get(index) is FaultKind.TIMEOUT:
                banks_ms[seat] = 0.0
            elif deal.ms[index] >= timing.move_ms:
                banks_ms[seat] = max(0.0, allowed_ms - deal.ms[index])
                slacks_ms[seat] += _ROUNDING_MS


def _problem(
    deal: DealRecord, index: int, timing: Timing, allowed_ms: float, slack_ms: float
) -> str | None:
    assert deal.wall_ms is not None
    ms, fault, late_ms = deal.ms[index], deal.faults.get(index), deal.late_reply_ms.get(index)
    excused_ms, limit_ms = deal.excused_ms.get(index, 0.0), allowed_ms + timing.margin_ms
    real_ms, by_wall = deal.wall_ms[index] - excused_ms, timing.clock is ClockKind.WALL
    limit = f"the limit was {limit_ms:,.0f} ms with the bank and the margin"
    if real_ms < -slack_ms:
        return "excused_ms is more than wall_ms"
    if fault is FaultKind.TIMEOUT:
        taken_ms = real_ms if by_wall else ms
        stalled = not by_wall and real_ms >= wall_limit_ms(allowed_ms - slack_ms)
        if taken_ms < limit_ms - slack_ms and not stalled:
            return f"it is a timeout after {taken_ms:,.1f} ms, but {limit}"
        if by_wall and late_ms is not None and late_ms < limit_ms - slack_ms:
            return f"it is a timeout with a reply after {late_ms:,.1f} ms, but {limit}"
    elif fault in (None, FaultKind.ILLEGAL):
        if ms > limit_ms + slack_ms:
            return f"it took {ms:,.1f} ms and is no timeout, but {limit}"
        if by_wall and abs(ms - real_ms) > slack_ms:
            return f"ms is {ms:,.1f}, but wall_ms less excused_ms is {real_ms:,.1f}"
    return None
