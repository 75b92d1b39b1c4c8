"""Best play with every hand showing, by alpha-beta search."""

from typing import Final

from scopone.fast.bits import Integers
from scopone.fast.compiling import kernel
from scopone.fast.position import Position, after, legal_moves, margin

UNBOUNDED: Final = 100
"""More than any margin."""


@kernel
def best_margin(position: Position, low: int, high: int, moves: Integers) -> int:
    """The deal's final margin for the side to move, kept within `low` and `high`.

    `moves` needs a depth of the number of plays left.
    """
    if not position.hands[position.turn]:
        return min(max(margin(position, position.turn & 1), low), high)
    found = legal_moves(position, moves)
    # Captures go first: they are more often best, and then more of the rest is pruned.
    for capturing in (True, False):
        for number in range(found):
            if low < high and (moves[number] & position.table != 0) == capturing:
                low = -best_margin(after(position, moves[number]), -high, -low, moves[found:])
    return low
