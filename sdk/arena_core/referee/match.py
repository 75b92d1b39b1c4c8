"""Referees one match: private views, time banks, faults and forfeits."""

import asyncio
import hmac
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from arena_core.referee.clock import RefereeClock
from arena_core.referee.plan import MatchPlan, Timing
from arena_core.referee.public import MatchLabel, PublicDeal, PublicMatch, label_of
from arena_core.referee.record import FAULTS_TO_FORFEIT, DealRecord, MatchRecord, Outcome, forfeited
from arena_core.referee.seat import (
    Answer,
    DealEnded,
    Faulted,
    FaultKind,
    FinalScore,
    QueuedSeat,
    Seat,
    TimedSeat,
)
from scopone import Clock, Deal, IllegalMoveError, Move, winner

_LATE_REPLY_WAIT_S = 1.0


class Match:
    """One match in progress."""

    def __init__(
        self,
        plan: MatchPlan,
        seats: Sequence[Seat],
        timing: Timing,
        clock: RefereeClock,
        *,
        faults_to_forfeit: int = FAULTS_TO_FORFEIT,
    ) -> None:
        self._plan = plan
        self._seats = seats
        self._timing = timing
        self._clock = clock
        self._faults_to_forfeit = faults_to_forfeit
        self._banks_ms = [float(timing.bank_ms)] * 4
        self._faults = [0] * 4
        self._sent = [False] * 4
        self._score = (0, 0)
        self._deals: list[DealRecord] = []
        self._absent: set[int] = set()
        self._forfeiting: set[int] = set()
        self._in_play: tuple[Deal, dict[int, FaultKind]] | None = None
        """The start of the deal being played, and its faults."""
        self._position: Deal | None = None
        self._result: FinalScore | None = None
        self._answers: list[list[Answer]] = []
        """By deal."""
        self._over = False

    @cached_property
    def label(self) -> MatchLabel:
        return label_of(self._plan)

    def public(self) -> PublicMatch:
        deals = [(d.dealer, d.table, d.plays, d.faults) for d in self._deals]
        if self._in_play and (now := self._position) and now.turn is not None:
            start, faults = self._in_play
            deals.append((start.dealer, start.table, now.plays, faults))
            seat = self._seats[now.turn]
            if isinstance(seat, QueuedSeat) and seat.queued:
                if not now.plays:
                    deals.pop()
                if deals:
                    dealer, table, plays, marks = deals[-1]
                    deals[-1] = (dealer, table, plays[:-1], marks)
        shown = tuple(
            PublicDeal(dealer, table, plays, tuple(marks.get(n, "") for n in range(len(plays))))
            for dealer, table, plays, marks in deals
        )
        return PublicMatch(shown, self._result, self._over)

    async def play(self) -> MatchRecord:
        for seat in self._seats:
            if isinstance(seat, TimedSeat):
                seat.set_timing(self._timing)
        try:
            with self._clock.admission.running(self._timing.shortest_deadline_ms):
                return await self._play()
        finally:
            self._over = True

    async def _play(self) -> MatchRecord:
        rules = self._plan.rules
        await self._wait_for_seats(range(4))
        while not self._forfeiting and winner(self._score, rules) is None:
            await self._play_deal()

        if self._forfeiting:
            score, won = forfeited(self._score, self._forfeiting, rules)
        else:
            score, won = self._score, winner(self._score, rules)
        self._result = ended = FinalScore(score, won, bool(self._forfeiting))
        for seat in self._seats:
            seat.tell(ended)
        await self._wait_for_late_replies()
        absent = (0 in self._absent, 1 in self._absent)
        sent = (self._entrant_was_sent(0), self._entrant_was_sent(1))
        deals = tuple(map(_with_real_times, self._deals, self._answers))
        return MatchRecord(self._plan, Outcome(score, won, ended.forfeit, absent, sent, deals))

    async def _wait_for_late_replies(self) -> None:
        """The timeout that ends a match is the likeliest to be disputed."""
        last_turns = self._answers[-1][-4:] if self._answers else []
        if late := [each.late_reply for each in last_turns if each.late_reply]:
            await asyncio.wait(
                late, timeout=min(2 * self._timing.move_ms / 1000, _LATE_REPLY_WAIT_S)
            )

    async def _wait_for_seats(self, numbers: Sequence[int]) -> None:
        """Waits for these seats all at once. The side of any that stays away forfeits."""
        plan = self._plan
        calls = [
            asyncio.ensure_future(
                self._seats[n].join_match(plan.id, hmac.digest(plan.seed, b"luck:%d" % n, "sha256"))
            )
            for n in numbers
        ]
        try:
            start_failures = await asyncio.gather(*calls)
        finally:
            for call in calls:  # after a failure, no other seat may go on to start a process
                call.cancel()
        for number, start_failure in zip(numbers, start_failures, strict=True):
            if start_failure is not None:
                self._record_fault(number, FaultKind.ABSENT, start_failure)

    async def _play_deal(self) -> None:
        move_ms, fixed_pace = self._timing.move_ms, self._timing.fixed_pace
        pace_s = (move_ms + self._timing.margin_ms) / 1000
        number = len(self._deals)
        start = deal = Deal.shuffled(self._plan.seed, number, self._plan.rules, self._score)
        answers: list[Answer] = []
        faults: dict[int, FaultKind] = {}
        self._in_play = (start, faults)

        while (turn := deal.turn) is not None and not self._forfeiting:
            self._position = deal
            bank_ms = self._banks_ms[turn]
            answer = await self._seats[turn].ask(deal.view(turn, Clock(move_ms, int(bank_ms))))
            self._sent[turn] |= answer.sent
            if answer.elapsed_ms > move_ms:
                self._banks_ms[turn] = max(0.0, bank_ms + move_ms - answer.elapsed_ms)
            if fixed_pace and answer.fault is not FaultKind.ABSENT:
                await self._clock.sleep_until(answer.started_s + pace_s)

            move, fault, detail = _judge(deal, answer)
            if fault:
                faults[len(answers)] = fault
                self._record_fault(turn, fault, detail)
            answers.append(answer)
            deal = deal.after(move)
            if fault is FaultKind.ABSENT:
                # The other side wins only if it is not away for good as well.
                await self._wait_for_seats(((turn + 1) % 4, (turn + 3) % 4))

        points = self._score_deal(deal, number) if deal.turn is None else (0, 0)
        self._in_play = None
        self._answers.append(answers)
        dealt = (start.dealer, start.hands, start.table)
        times_ms = tuple(round(each.elapsed_ms, 1) for each in answers)
        self._deals.append(DealRecord(*dealt, points, deal.plays, times_ms, faults))

    def _score_deal(self, deal: Deal, number: int) -> tuple[int, int]:
        tally = deal.tally
        points = (tally[0].total, tally[1].total)
        self._score = (self._score[0] + points[0], self._score[1] + points[1])
        ended = DealEnded(number, tally, self._score, deal.plays)
        for seat in self._seats:
            seat.tell(ended)
        return points

    def _record_fault(self, seat: int, kind: FaultKind, detail: str) -> None:
        self._faults[seat] += 1
        self._seats[seat].tell(Faulted(kind, detail, self._faults[seat]))
        if kind is FaultKind.TIMEOUT:
            self._banks_ms[seat] = 0.0
        if kind is FaultKind.ABSENT:
            self._absent.add(seat % 2)
        if kind is FaultKind.ABSENT or self._faults[seat] >= self._faults_to_forfeit:
            self._forfeiting.add(seat % 2)

    def _entrant_was_sent(self, side: int) -> bool:
        entrant = self._plan.entrants[side]
        return any(self._sent[n] and self._plan.seats[n] == entrant for n in (side, side + 2))


def _with_real_times(deal: DealRecord, answers: Sequence[Answer]) -> DealRecord:
    wall_ms, excused_ms, late_reply_ms = list(deal.ms), {}, {}
    for index, answer in enumerate(answers):
        if answer.wall_ms is not None:
            wall_ms[index] = round(answer.wall_ms, 1)
        if answer.excused_ms and (excused := round(answer.excused_ms, 1)) > 0:
            excused_ms[index] = excused
        if answer.late_reply and answer.late_reply.done():
            late_reply_ms[index] = round(answer.late_reply.result(), 1)
    return replace(deal, wall_ms=tuple(wall_ms), excused_ms=excused_ms, late_reply_ms=late_reply_ms)


def _judge(deal: Deal, answer: Answer) -> tuple[Move, FaultKind | None, str]:
    """The move to make: the seat's own if it is legal, and else the first legal one."""
    if answer.card is None:
        return deal.legal[0], answer.fault, answer.detail
    try:
        return deal.resolve(answer.card, answer.captured), None, ""
    except IllegalMoveError as error:
        return deal.legal[0], FaultKind.ILLEGAL, str(error)
