"""One bot's statistics over any number of matches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from arena_cli.local.seat import FaultReport
from arena_core.referee.record import MatchRecord
from arena_core.referee.seat import FaultKind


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
    record: MatchRecord, seats: Sequence[int], faults: Sequence[FaultReport], output: str
) -> BotStats:
    """For the bot that held these seats of one side."""
    outcome, tallies, side = record.outcome, record.tallies, seats[0] % 2
    points = Counter[str]()
    for by_side in tallies:
        points.update(by_side[side]._asdict())
    return BotStats(
        wins=int(outcome.winner == side),
        forfeits=int(outcome.forfeit and outcome.winner != side),
        deals=len(tallies),
        points=points,
        times_ms=Counter(
            ms
            for deal in outcome.deals
            for play, ms in zip(deal.plays, deal.ms, strict=True)
            if play.seat in seats
        ),
        faults=Counter(fault.kind for fault in faults),
        first_fault=min(faults, key=lambda fault: fault.at_s, default=None),
        printed_lines=len(output.splitlines()),
    )
