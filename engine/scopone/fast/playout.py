"""Plays a position to its end, with an epsilon-greedy policy."""

from typing import Final

from scopone.fast.bits import Integers
from scopone.fast.chance import Luck, random_bits
from scopone.fast.compiling import helper, kernel
from scopone.fast.hidden import Hidden, deal_hidden
from scopone.fast.position import Position, after, legal_moves, margin
from scopone.fast.tables import FIGURES, OF_VALUE, WEIGHTS

EPSILON: Final = 0.3
"""The share of random moves that Di Palma and Lanzi (arXiv 1807.06813) found best."""

_SCOPA: Final = 300  # In hundredths of a point, as `greedy` weighs it.


@kernel
def play_out(position: Position, epsilon: float, luck: Luck, moves: Integers) -> Position:
    """The end of the deal, if each move is random with chance `epsilon` and otherwise greedy."""
    threshold = int(epsilon * 2**31)
    while position.hands[position.turn]:
        found = legal_moves(position, moves)
        move = moves[0]
        if found > 1:
            bits = random_bits(luck)
            if bits >> 32 < threshold:
                move = moves[(bits & 0xFFFF_FFFF) * found >> 32]
            else:
                move = _greediest(position, moves, found)
        position = after(position, move)
    return position


@kernel
def add_playouts(
    hidden: Hidden, choices: Integers, samples: int, epsilon: float, luck: Luck, moves: Integers
) -> None:
    """Each row of `choices` is a move and a total, to which each sample adds its margin."""
    for _ in range(samples):
        position = deal_hidden(hidden, luck)
        for row in range(len(choices)):
            end = play_out(after(position, choices[row, 0]), epsilon, luck, moves)
            choices[row, 1] += margin(end, position.turn & 1)


@helper
def _greediest(position: Position, moves: Integers, found: int) -> int:
    """The move that gains most, less the table if the next seat holds a card of its total."""
    table, following = position.table, position.hands[position.turn + 1 & 3]
    summing = following if position.figure_sums else following & ~FIGURES
    lying = weight_of(table)
    best, most = 0, -(1 << 30)
    for number in range(found):
        move = moves[number]
        weight = weight_of(move)
        if move & table:
            left, remaining = table & ~move, lying - weight_of(move & table)
            gain = (weight >> 8) + _SCOPA * (left == 0)
        else:
            left, remaining = table | move, lying + weight
            gain = -(weight >> 9)
        total = remaining & 255
        threats = OF_VALUE[total if total <= 10 else 0] & (
            summing if left & left - 1 else following
        )
        gain -= (_SCOPA + (remaining >> 8)) * (threats != 0)
        if gain > most:
            best, most = move, gain
    return best


@helper
def weight_of(cards: int) -> int:
    """The cards' `WEIGHTS`, added up."""
    weight = 0
    for byte in range(5):
        weight += WEIGHTS[byte, cards >> 8 * byte & 255]
    return weight
