"""A match as the steps through which a replay goes: each play, and the end of each deal."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from arena_cli.replay.move_review import MoveReview, review_move
from arena_core.referee.record import MatchRecord
from arena_core.referee.seat import DealEnded, FaultKind
from scopone import Deal, Move, Play


@dataclass(frozen=True)
class BotAnswer:
    """A local bot's answer to a logged turn: a legal move, or else a fault."""

    move: Move | None
    fault: FaultKind | None = None
    detail: str = ""


@dataclass(frozen=True)
class ReplayStep:
    """A play, with the position before it. `deal` and `number` count from 1."""

    deal: int
    number: int
    before: Deal
    play: Play
    ms: float
    wall_ms: float | None
    excused_ms: float
    late_reply_ms: float | None
    fault: FaultKind | None
    bot_answer: BotAnswer | None
    review: MoveReview | None

    @property
    def is_mistake(self) -> bool:
        return self.review is not None and self.review.is_mistake

    @property
    def differs(self) -> bool:
        return self.bot_answer is not None and self.bot_answer.move != self.play.move


BotAnswers: TypeAlias = Mapping[tuple[int, int], BotAnswer]
"""By a step's `deal` and `number`."""


@dataclass(frozen=True)
class ReplayedDeal:
    start: Deal
    steps: tuple[ReplayStep, ...]
    ended: DealEnded | None
    """None if a forfeit cut the deal short."""


@dataclass(frozen=True)
class Replay:
    record: MatchRecord
    deals: tuple[ReplayedDeal, ...]
    seat: int | None
    """The seat whose view is shown, or None for all hands."""
    bot: str | None
    """The local bot that was given that seat's turns."""
    reviewed: bool = False

    @property
    def steps(self) -> list[ReplayStep]:
        return [step for deal in self.deals for step in deal.steps]


def replayed_deals(
    record: MatchRecord, bot_answers: BotAnswers, reviewed_seats: Collection[int] = ()
) -> Iterator[ReplayedDeal]:
    """A move gets no review if it was forced, or if the referee made it after a fault."""
    score = (0, 0)
    for index, logged in enumerate(record.outcome.deals):
        start = deal = Deal.dealt(
            logged.hands, logged.table, logged.dealer, record.plan.rules, score
        )
        steps = []
        for at, (play, ms) in enumerate(zip(logged.plays, logged.ms, strict=True)):
            place = (index + 1, at + 1)
            wall_ms = logged.wall_ms[at] if logged.wall_ms else None
            times = (ms, wall_ms, logged.excused_ms.get(at, 0.0), logged.late_reply_ms.get(at))
            fault, review = logged.faults.get(at), None
            if play.seat in reviewed_seats and len(deal.legal) > 1 and not fault:
                review = review_move(deal.view(play.seat), play.move)
            steps.append(
                ReplayStep(*place, deal, play, *times, fault, bot_answers.get(place), review)
            )
            deal = deal.after(play.move)
        score = (score[0] + logged.points[0], score[1] + logged.points[1])
        ended = DealEnded(index, deal.tally, score, deal.plays) if deal.turn is None else None
        yield ReplayedDeal(start, tuple(steps), ended)
