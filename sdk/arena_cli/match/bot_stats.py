"""One bot's figures over any number of matches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from arena_cli.local.seat import FaultReport
from arena_core.referee.record import DealRecord, MatchRecord
from arena_core.referee.seat import FaultKind
from scopone import ALL_CARDS, Tally
from scopone.scoring import piles_of, scope_of, tally


@dataclass(frozen=True, kw_only=True)
class BotStats:
    wins: int = 0
    forfeits: int = 0
    deals: int = 0
    """Those that were played to the end."""
    points: Counter[str] = field(default_factory=Counter)
    """By kind."""
    times_ms: Counter[float] = field(default_factory=Counter)
    """How many moves took each time."""
    faults: Counter[FaultKind] = field(default_factory=Counter)
    first_fault: FaultReport | None = None
    printed_lines: int = 0

    def __add__(self, later: "BotStats") -> "BotStats":
        return BotStats(
            wins=self.wins + later.wins,
            forfeits=self.forfeits + later.forfeits,
            deals=self.deals + later.deals,
            points=self.points + later.points,
            times_ms=self.times_ms + later.times_ms,
            faults=self.faults + later.faults,
            first_fault=self.first_fault or later.first_fault,
            printed_lines=self.printed_lines + later.printed_lines,
        )

    def time_ms(self, share: float) -> float:
        """The time within which this share of the moves were made."""
        times = sorted(self.times_ms)
        needed = share * self.times_ms.total()
        made = accumulate(self.times_ms[ms] for ms in times)
        return next((ms for ms, moves in zip(times, made, strict=True) if moves >= needed), 0.0)


def stats_of(
    record: MatchRecord, side: int, incidents: Sequence[FaultReport], output: str
) -> BotStats:
    outcome = record.outcome
    whole = [deal for deal in outcome.deals if len(deal.plays) == 4 * record.plan.rules.hand_size]
    points = Counter[str]()
    for deal in whole:
        points.update(_tally(deal)[side]._asdict())
    return BotStats(
        wins=int(outcome.winner == side),
        forfeits=int(outcome.forfeit and outcome.winner != side),
        deals=len(whole),
        points=points,
        times_ms=Counter(
            ms
            for deal in outcome.deals
            for play, ms in zip(deal.plays, deal.ms, strict=True)
            if play.seat % 2 == side
        ),
        faults=Counter(incident.kind for incident in incidents),
        first_fault=min(incidents, key=lambda incident: incident.at_s, default=None),
        printed_lines=len(output.splitlines()),
    )


def _tally(deal: DealRecord) -> tuple[Tally, Tally]:
    first, second = piles_of(deal.plays)
    return tally(piles_of(deal.plays, ALL_CARDS - first - second), scope_of(deal.plays))
