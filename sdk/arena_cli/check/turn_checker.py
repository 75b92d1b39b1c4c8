"""Puts turns to a bot as the referee would, and judges each answer."""

import itertools
import json
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any, Final

from arena_cli.check.probe import CheckError, CrashFailure, Probe
from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.runner import LocalRunner
from arena_core.processes.json_lines import JsonEncoder
from arena_core.processes.reply_reader import Reply
from arena_core.referee.plan import Timing
from arena_core.referee.seat import DealEnded, FinalScore, Notice
from scopone import Clock, Deal, IllegalMoveError, Move, Rules, card, cards, winner

SHORT_MOVE_MS: Final = 50
"""What most turns say that they allow, so that a bot that uses all its time is checked quickly."""


class TurnChecker:
    """A process for each seat, started when it is first needed. Raises `CheckError`."""

    def __init__(self, runner: LocalRunner, bot: PreparedBot, timing: Timing, rules: Rules) -> None:
        self.timing: Final = timing
        self.rules: Final = rules
        """For the checks that are not about the rules."""
        self.times_ms: Final[list[float]] = []
        self._runner = runner
        self._bot = bot
        self._probes: dict[int, Probe] = {}
        self._numbers = itertools.count(1)

    async def start_match(self, seat: int) -> "CheckedSeat":
        if seat not in self._probes:
            self._probes[seat] = Probe(self._runner, self._bot)
            await self._probes[seat].start()
        return CheckedSeat(self, self._probes[seat], seat, next(self._numbers))

    async def clear(self) -> None:
        """Ends every process, since one that has gone wrong would spoil what follows."""
        while self._probes:
            await self._probes.popitem()[1].driver.stop()


class CheckedSeat:
    """One seat of one match."""

    def __init__(self, checker: TurnChecker, probe: Probe, seat: int, number: int) -> None:
        self.probe: Final = probe
        self._checker = checker
        self._seat = seat
        self._match_id = f"check-{number}"
        self._ids = itertools.count(1000 * number)
        self._random = Random(number)

    async def ask(
        self,
        deal: Deal,
        *,
        turn_id: int | None = None,
        clock: Clock | None = None,
        alter: Callable[[dict[str, Any]], None] | None = None,
    ) -> Move:
        """Whatever `clock` says, the bot is given the time that a real match would give it."""
        timing = self._checker.timing
        turn_id = next(self._ids) if turn_id is None else turn_id
        clock = clock or Clock(min(SHORT_MOVE_MS, timing.move_ms), 0)
        line = self._encoder().turn(turn_id, clock, deal.view(self._seat))
        if alter:
            alter(message := json.loads(line))
            line = json.dumps(message, separators=(",", ":")).encode() + b"\n"
        try:
            allowed_ms = timing.move_ms + timing.bank_ms + timing.margin_ms
            reply, ms = await self.probe.ask(line, turn_id, allowed_ms)
            self._checker.times_ms.append(ms)
            return self._judge(deal, reply)
        except CheckError as error:
            raise CheckError(replace(error.finding, position=_described(deal))) from None

    def tell(self, notice: Notice) -> None:
        self.probe.driver.write(self._encoder().notice(notice))

    def abandon(self, rules: Rules) -> None:
        """Ends the match in mid-deal, as when the other side forfeits."""
        side = self._seat % 2
        self.tell(FinalScore((0, rules.target) if side else (rules.target, 0), side, True))

    async def play_match(self, rules: Rules) -> None:
        """Against three seats that play at random."""
        score, number = (0, 0), 0
        while (won := winner(score, rules)) is None:
            deal = Deal.shuffled(self._match_id, number, rules, score)
            while deal.legal:
                own = deal.turn == self._seat
                deal = deal.after(await self.ask(deal) if own else self._random.choice(deal.legal))
            score = (score[0] + deal.points[0], score[1] + deal.points[1])
            self.tell(DealEnded(number, deal.tally, score, deal.plays))
            number += 1
        self.tell(FinalScore(score, won, False))

    def _encoder(self) -> JsonEncoder:
        return JsonEncoder(self._match_id, self._seat)

    def _judge(self, deal: Deal, reply: Reply) -> Move:
        if reply.error:
            fix = "Mend the error, so that `play` returns one of view.legal in this position too."
            self.probe.fail(f"It crashed: {reply.error}", fix, CrashFailure)
        try:
            played, captured = card(reply.card), cards(reply.captured) if reply.captured else None
        except ValueError as error:
            fix = 'Copy "card" and "captured" from one of view.legal.'
            self.probe.fail(f"Its reply names no move: {error}", fix)
        try:
            return deal.resolve(played, captured)
        except IllegalMoveError as error:
            fix = "Choose from view.legal, which always follows the rules in force."
            if captured is None and any(move.card is played for move in deal.legal):
                fix = 'Answer with the whole move from view.legal: its "captured" as well.'
            self.probe.fail(f"Its move is illegal: {error}", fix)


def _described(deal: Deal) -> str:
    assert deal.turn is not None
    rules = replace(deal.rules, target=Rules().target)
    return (
        f"{rules}, seat {deal.turn}, play {len(deal.plays) + 1}; "
        f"hand {deal.hands[deal.turn]}; table {deal.table or 'empty'}"
    )
