"""What a rating fit is given. Imports only the standard library."""

import math
from dataclasses import dataclass

MEAN_ELO = 1500.0
ELO_PER_LOG_ODDS = 400 / math.log(10)
Z_95 = 1.959964


@dataclass(frozen=True, slots=True)
class BoardResults:
    """`count` boards, in each of which `first` won `wins` matches and lost `losses`."""

    first: str
    second: str
    wins: int
    losses: int
    count: int

    def __post_init__(self) -> None:
        if min(self.wins, self.losses) < 0 or self.wins + self.losses not in (1, 2):
            raise ValueError(
                f"a board can't end {self.wins}–{self.losses} ({self.first} against "
                f"{self.second}): give the result of one board, which has 1 or 2 decided matches"
            )
        if self.count < 0:
            raise ValueError(
                f"{self.first} and {self.second} can't have played {self.count} boards: "
                "give a count of 0 or more"
            )
