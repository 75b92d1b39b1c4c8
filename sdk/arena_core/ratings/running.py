"""A rating that is kept up to date as results come in. Imports only the standard library."""

from dataclasses import dataclass, replace

from arena_core.referee.totals import PairingTotals


@dataclass(frozen=True, slots=True)
class Strength:
    """A rating in Elo, and the variance of its error."""

    elo: float
    variance: float


@dataclass(frozen=True, slots=True)
class RunningScore:
    """An entrant's finished pairings in sum, so that neither pairing nor ranking reads them."""

    elo: float
    variance: float
    matches: int = 0
    matches_won: int = 0
    difference: int = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    faults: int = 0
    thinking_s: float = 0.0

    @property
    def strength(self) -> Strength:
        return Strength(self.elo, self.variance)

    def rated(self, strength: Strength) -> "RunningScore":
        return replace(self, elo=strength.elo, variance=strength.variance)

    def plus(
        self, t: PairingTotals, side: int, thinking_s: float = 0.0, times: int = 1
    ) -> "RunningScore":
        """With a pairing in which it was first (0) or second (1). `times=-1` takes one away."""
        wins, losses = (t.second_wins, t.first_wins) if side else (t.first_wins, t.second_wins)
        won, drawn = wins > losses, wins == losses > 0
        return replace(
            self,
            matches=self.matches + times * t.matches,
            matches_won=self.matches_won + times * wins,
            difference=self.difference + times * (-t.difference if side else t.difference),
            won=self.won + times * won,
            drawn=self.drawn + times * drawn,
            lost=self.lost + times * (not (won or drawn)),
            faults=self.faults + times * (t.second_faults if side else t.first_faults),
            thinking_s=self.thinking_s + times * thinking_s,
        )
