"""What was played."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from arena_core.referee.plan import MatchPlan
from arena_core.referee.seat import FaultKind, FinalScore
from scopone import ALL_CARDS, Cards, Play, Rules, Tally
from scopone.scoring import piles_of, scope_of, tally

FAULTS_TO_FORFEIT = 3


@dataclass(frozen=True)
class DealRecord:
    """A deal from its first hands on. One that a forfeit cut short has no points."""

    dealer: int
    hands: tuple[Cards, ...]
    table: Cards
    points: tuple[int, int]
    plays: tuple[Play, ...]
    ms: tuple[float, ...]
    """The time charged for each play. Every time is to a tenth of a millisecond."""
    faults: Mapping[int, FaultKind]
    """By index into `plays`, like the other mappings."""
    wall_ms: tuple[float, ...] | None = None
    """The real time of each play. None in a match that 0.1.1 or earlier refereed."""
    excused_ms: Mapping[int, float] = field(default_factory=dict)
    """Only those above zero."""
    late_reply_ms: Mapping[int, float] = field(default_factory=dict)
    """The real time after which a turn that timed out was answered, if it was."""


@dataclass(frozen=True)
class Outcome(FinalScore):
    """A result and how it came about, with every hand. Every pair is by side."""

    absent: tuple[bool, bool]
    sent: tuple[bool, bool]
    """Whether the side's entrant was sent any turn."""
    deals: tuple[DealRecord, ...]

    @property
    def faults(self) -> tuple[int, int]:
        sides = [deal.plays[index].seat % 2 for deal in self.deals for index in deal.faults]
        return sides.count(0), sides.count(1)


@dataclass(frozen=True)
class MatchRecord:
    plan: MatchPlan
    outcome: Outcome

    @property
    def tallies(self) -> list[tuple[Tally, Tally]]:
        """Each side's points by kind, for each deal that was played to its end."""
        return [
            tally(final_piles(deal.plays), scope_of(deal.plays))
            for deal in self.outcome.deals
            if len(deal.plays) == 4 * self.plan.rules.hand_size
        ]


def final_piles(plays: Sequence[Play]) -> tuple[Cards, Cards]:
    """Each side's cards after a whole deal, with those that were left on the table."""
    return piles_of(plays, leftovers_of(plays))


def leftovers_of(plays: Sequence[Play]) -> Cards:
    """The cards on the table after a whole deal."""
    first, second = piles_of(plays)
    return ALL_CARDS - first - second


def forfeited(
    score: tuple[int, int], sides: Collection[int], rules: Rules
) -> tuple[tuple[int, int], int | None]:
    """The score and the winner when these sides forfeit a match that stood at `score`."""
    if len(sides) == 2:
        return (0, 0), None
    if 0 in sides:
        return (0, max(score[1], rules.target)), 1
    return (max(score[0], rules.target), 0), 0
