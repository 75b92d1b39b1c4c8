"""What pairing is given and what it returns. Imports only the standard library."""

from dataclasses import dataclass

# log2(entrants) rounds single out a winner; these settle the places behind it.
_SETTLING_ROUNDS = 2


@dataclass(frozen=True, slots=True)
class Contender:
    """An entrant who is to be paired.

    Seed 0 is the highest rated. `opponents` has one id for each pairing so far, so it may
    repeat, and may name entrants who have left.
    """

    id: int
    seed: int
    points: float
    opponents: tuple[int, ...]
    byes: int


@dataclass(frozen=True, slots=True)
class Round:
    """Who meets whom, top table first, and who sits out."""

    pairs: tuple[tuple[int, int], ...]
    byes: tuple[int, ...]


def round_robin_rounds(entrants: int) -> int:
    """The rounds it takes for everyone to meet everyone: none if there is nobody to meet."""
    if entrants < 2:
        return 0
    return entrants if entrants % 2 else entrants - 1


def swiss_rounds(entrants: int) -> int:
    """The default length of a Swiss tournament, which never forces a rematch."""
    return min((entrants - 1).bit_length() + _SETTLING_ROUNDS, round_robin_rounds(entrants))
