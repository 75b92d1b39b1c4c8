"""What a pairing's matches add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from arena_core.referee.record import MatchRecord


@dataclass(frozen=True, slots=True)
class PairingTotals:
    """Counts over whole boards, by entrant: `first` is side 0 in the first match of a board."""

    matches: int = 0
    difference: int = 0
    """The first entrant's points less the second's, capped at the target for each match."""
    split: int = 0
    """Boards in which each won a match."""
    first_wins: int = 0
    second_wins: int = 0
    first_sweeps: int = 0
    """Boards in which the first entrant won both matches."""
    second_sweeps: int = 0
    first_faults: int = 0
    second_faults: int = 0
    first_absent: int = 0
    """Matches that the first entrant forfeited by being absent."""
    second_absent: int = 0
    first_sent: int = 0
    """Matches in which the first entrant was sent a turn."""
    second_sent: int = 0

    @staticmethod
    def of(records: Iterable[MatchRecord]) -> "PairingTotals":
        counts: Counter[str] = Counter()
        winners: defaultdict[int, list[str]] = defaultdict(list)
        for record in records:
            outcome, half, target = record.outcome, record.plan.half, record.plan.rules.target
            margin = outcome.score[half] - outcome.score[1 - half]
            counts["matches"] += 1
            counts["difference"] += max(-target, min(target, margin))
            for entrant, side in (("first", half), ("second", 1 - half)):
                counts[f"{entrant}_faults"] += outcome.faults[side]
                counts[f"{entrant}_absent"] += outcome.absent[side]
                counts[f"{entrant}_sent"] += outcome.sent[side]
                if outcome.winner == side:
                    counts[f"{entrant}_wins"] += 1
                    winners[record.plan.board].append(entrant)
        for one, other in (pair for pair in winners.values() if len(pair) == 2):
            counts[f"{one}_sweeps" if one == other else "split"] += 1
        return PairingTotals(**counts)

    def __add__(self, other: "PairingTotals") -> "PairingTotals":
        return PairingTotals(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def level(self) -> bool:
        return self.first_wins == self.second_wins

    @property
    def rated(self) -> bool:
        """False if an entrant stayed away without seeing a card. Leaving later saves nothing."""
        first_never_came = self.first_absent and not self.first_sent
        return not (first_never_came or (self.second_absent and not self.second_sent))


@dataclass(frozen=True, slots=True)
class PairingResult:
    """A finished pairing; a bye has no `second`."""

    first: str
    second: str | None
    totals: PairingTotals
