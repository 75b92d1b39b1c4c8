"""Gives a local bot all that one seat of a logged match was sent, and collects its answers.

The match goes on as it was logged, whatever the bot answers.
"""

import asyncio
import sys
from bdb import BdbQuit
from collections import deque
from dataclasses import replace

from arena.bundles.python_bots import runner_arguments
from arena.players import Crash, Players, to_stderr
from arena.results import DealResult, Fault, MatchResult, SeatNews
from arena_cli.local.in_process import loaded_here
from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.runner import LocalRunner
from arena_cli.local.seat import LocalSeat
from arena_cli.replay.steps import BotAnswer, BotAnswers
from arena_core.referee.clock import RefereeClock
from arena_core.referee.match import Match
from arena_core.referee.plan import Timing
from arena_core.referee.record import MatchRecord
from arena_core.referee.seat import Answer, DealEnded, FaultKind, FinalScore, Notice, Seat
from scopone import Card, Cards, Move, View
from scopone.illegal import broken_rule


def answers_of(bot: PreparedBot, record: MatchRecord, number: int, timing: Timing) -> BotAnswers:
    """A Python bot runs in this thread, with no deadline. Any other runs as it does in a match."""
    seats = [_LoggedSeat(record, each) for each in range(4)]
    timing = replace(timing, fixed_pace=False)
    # The referee itself goes over the log, so that views, clocks and notices are the ones it sent.
    asyncio.run(Match(record.plan, seats, timing, RefereeClock()).play())
    seat = seats[number]
    if arguments := runner_arguments(bot.run):
        answers = _ask_in_this_thread(bot, arguments, seat)
    else:
        answers = asyncio.run(_ask_in_a_seat(bot, seat, timing))
    return dict(zip(seat.places, answers, strict=True))


class _LoggedSeat:
    """Answers as the log says that it did, and keeps what it is sent."""

    def __init__(self, record: MatchRecord, number: int) -> None:
        self.match_id, self.number, self.bot_seed = record.plan.id, number, b""
        self.sent: list[View | Notice] = []
        self.places: list[tuple[int, int]] = []
        self._absent = record.outcome.absent[number % 2]
        self._answers = deque[Answer]()
        for index, deal in enumerate(record.outcome.deals):
            for at, play in enumerate(deal.plays):
                if play.seat == number:
                    self.places.append((index + 1, at + 1))
                    fault = deal.faults.get(at)
                    card = None if fault else play.card
                    self._answers.append(
                        Answer(0, deal.ms[at], card, play.captured, fault, "as in the log")
                    )

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        self.bot_seed = bot_seed
        return "as in the log" if self._absent and not self._answers else None

    async def ask(self, view: View) -> Answer:
        self.sent.append(view)
        return self._answers.popleft()

    def tell(self, notice: Notice) -> None:
        self.sent.append(notice)

    async def leave(self) -> None:
        pass


def _ask_in_this_thread(
    bot: PreparedBot, arguments: list[str], seat: _LoggedSeat
) -> list[BotAnswer]:
    bot_answers = []
    with loaded_here(bot, arguments) as loaded:
        players = Players(loaded, _report)
        for message in seat.sent:
            if not isinstance(message, View):
                players.tell(_as_sdk_result(message, seat))
            elif isinstance(answer := players.play(seat.match_id, message), Crash):
                bot_answers.append(BotAnswer(None, FaultKind.CRASH, answer.reason))
            elif isinstance(answer, Move):
                bot_answers.append(_checked_answer(message, *answer))
            else:
                bot_answers.append(_checked_answer(message, answer, None))
    return bot_answers


def _report(traceback: str) -> None:
    # Quitting the debugger raises inside the bot, and means "stop", as Ctrl-C does.
    if isinstance(sys.exception(), BdbQuit):
        raise KeyboardInterrupt
    to_stderr(traceback)


def _as_sdk_result(notice: Notice, seat: _LoggedSeat) -> SeatNews:
    where = (seat.match_id, seat.number)
    if isinstance(notice, DealEnded):
        points = (notice.tally[0].total, notice.tally[1].total)
        return DealResult(*where, notice.deal, points, notice.tally, notice.score, notice.plays)
    if isinstance(notice, FinalScore):
        return MatchResult(*where, notice.score, notice.winner, notice.forfeit)
    return Fault(*where, str(notice.kind), notice.detail, notice.faults)


async def _ask_in_a_seat(bot: PreparedBot, logged: _LoggedSeat, timing: Timing) -> list[BotAnswer]:
    bot_answers = []
    async with LocalRunner(timing) as runner:
        seat, started = runner.seat(bot, logged.number), False
        for message in logged.sent:
            if not started and isinstance(seat, LocalSeat):
                await seat.get_ready(bot.name, logged.match_id)
            elif not started:
                await seat.join_match(logged.match_id, logged.bot_seed)
            started = True
            if not isinstance(message, View):
                seat.tell(message)
            elif (answer := await seat.ask(message)).card is None:
                bot_answers.append(BotAnswer(None, answer.fault, answer.detail))
                started = False  # Joining again restarts a process that has died.
            else:
                bot_answers.append(_checked_answer(message, answer.card, answer.captured))
            _pass_on_output(seat)
        if isinstance(seat, LocalSeat):
            await seat.finish()
    _pass_on_output(seat)
    return bot_answers


def _pass_on_output(seat: Seat) -> None:
    if isinstance(seat, LocalSeat) and (printed := seat.output.take().rstrip()):
        to_stderr(printed)


def _checked_answer(view: View, card: Card, captured: Cards | None) -> BotAnswer:
    meant = [move for move in view.legal if move.card is card and captured in (None, move.captured)]
    if len(meant) == 1:
        return BotAnswer(meant[0])
    rule = broken_rule(card, captured, view.hand, view.table, view.rules)
    return BotAnswer(None, FaultKind.ILLEGAL, rule)
