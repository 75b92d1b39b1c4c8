"""Adds up the reviews of a log's moves, a match at a time."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Final

from arena.errors import NotFoundError
from arena_cli.replay.log_search import LoggedMatch
from arena_cli.replay.move_review import Z_95, MoveReview
from arena_cli.replay.steps import ReplayStep, replayed_deals

WORST_MOVES: Final = 10
_LEAST_DEALS: Final = 5
_NAMES_SHOWN: Final = 12


@dataclass
class BotLosses:
    decisions: int = 0
    mistakes: int = 0
    total: float = 0.0
    kinds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The parts of `total`."""
    deals: list[tuple[int, float]] = field(default_factory=list)
    """Each deal's decisions and loss."""

    def add_deal(self, reviews: Sequence[MoveReview]) -> None:
        loss = sum(review.loss for review in reviews)
        self.deals.append((len(reviews), loss))
        self.decisions += len(reviews)
        self.mistakes += sum(review.is_mistake for review in reviews)
        self.total += loss
        for review in reviews:
            for kind, points in review.kinds.items():
                self.kinds[kind] += points

    def for_a_decision(self, points: float) -> float:
        return points / max(self.decisions, 1)

    @property
    def loss(self) -> float:
        return self.for_a_decision(self.total)

    @property
    def error(self) -> float | None:
        """Half the 95% interval of `loss`. Clustered by deal, where one oversight can recur."""
        if (deals := len(self.deals)) < _LEAST_DEALS:
            return None
        squares = sum((loss - self.loss * decisions) ** 2 for decisions, loss in self.deals)
        return self.for_a_decision(Z_95 * math.sqrt(squares * deals / (deals - 1)))


@dataclass(frozen=True)
class Mistake:
    bot: str
    match: str
    choice: str
    """What `arena replay --match` needs: the id, or the number if an earlier match has that id."""
    step: ReplayStep
    review: MoveReview


class LogReview:
    """The matches that have been added so far, for these bots."""

    def __init__(self, bots: Iterable[str]) -> None:
        self.matches = 0
        self.bots = {bot: BotLosses() for bot in bots}
        self.worst: list[Mistake] = []
        self._ids = set[str]()

    def add(self, found: LoggedMatch) -> None:
        match_id, names = found.summary().id, found.seats()
        choice = str(found.number) if match_id in self._ids else match_id
        self._ids.add(match_id)
        seats = [seat for seat, name in enumerate(names) if name in self.bots]
        if not seats:
            return
        # All the slow work comes first, so that Ctrl-C leaves whole matches in the totals.
        for deal in tuple(replayed_deals(found.record(), {}, seats)):
            by_bot = defaultdict[str, list[MoveReview]](list)
            for step in deal.steps:
                if review := step.review:
                    by_bot[bot := names[step.play.seat]].append(review)
                    if review.is_mistake:
                        self.worst.append(Mistake(bot, match_id, choice, step, review))
            for bot, reviews in by_bot.items():
                self.bots[bot].add_deal(reviews)
        self.worst = heapq.nlargest(WORST_MOVES, self.worst, key=lambda each: each.review.loss)
        self.matches += 1


def bots_named(typed: str, names: Collection[str]) -> list[str]:
    """The bot with that name; or else those that have it but for case, team or version."""
    wanted = typed.strip().rstrip("/").casefold()

    def forms(name: str) -> set[str]:
        whole = name.casefold().removesuffix(" (a)").removesuffix(" (b)").rstrip("/")
        lengths = (whole, whole.rpartition("/")[2])
        return {name.casefold(), *lengths, *(form.partition("@")[0] for form in lengths)}

    if found := [typed] if typed in names else [name for name in names if wanted in forms(name)]:
        return found
    more = ", and more" * (len(names) > _NAMES_SHOWN)
    raise NotFoundError(
        f'The log has no bot "{typed}". It has {", ".join(sorted(names)[:_NAMES_SHOWN])}{more}.'
    )
