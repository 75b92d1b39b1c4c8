"""What a card captures, for tables of any size."""

from typing import Final

from scopone import deck
from scopone.fast.bits import Integers, count, first, rank_counts
from scopone.fast.compiling import helper, kernel
from scopone.fast.tables import FIGURES, FITTING, OF_VALUE, SHAPES, WITH_VALUES

DENARI: Final = deck.DENARI.bits


@kernel
def capturers(table: int, figure_sums: bool) -> int:
    """Every card that can capture something on this table."""
    totals = 1  # Bit `v` is on when some of the table adds up to `v`.
    left = table
    while left:
        totals |= totals << first(left) // 4 + 1 & 2047
        left &= left - 1
    able: int = WITH_VALUES[totals >> 1]
    return able if figure_sums else able & ~FIGURES | whole_ranks(table)


@helper
def add_captures(
    card: int, table: int, take_all: bool, figure_sums: bool, moves: Integers, found: int
) -> int:
    """Writes the moves of a card that can capture after the `found` so far. Returns how many."""
    value = first(card) // 4 + 1
    same = table & OF_VALUE[value]
    if take_all:
        sums = _best_sums(value, table) if figure_sums or not card & FIGURES else 0
        moves[found] = card | same | sums
        return found + 1
    fitting = 0 if same else _fitting(value, rank_counts(table))
    while same:
        moves[found] = card | same & -same
        found += 1
        same &= same - 1
    while fitting:
        shape = SHAPES[value, first(fitting)]
        fitting &= fitting - 1
        pool = taken = table & whole_ranks(shape)
        while taken:
            if rank_counts(taken) == shape:
                moves[found] = card | taken
                found += 1
                if taken == pool:
                    break
            taken = taken - 1 & pool
    return found


@helper
def whole_ranks(cards: int) -> int:
    """All four cards of each rank that has a bit on."""
    cards |= cards >> 2
    return ((cards | cards >> 1) & DENARI) * 15


@helper
def _fitting(value: int, counts: int) -> int:
    """The numbers of the shapes of `value` for which there are enough cards, as bits."""
    fitting = -1
    for byte in range(5):
        fitting &= FITTING[value, byte, counts >> 8 * byte & 255]
    return fitting


@helper
def _best_sums(value: int, table: int) -> int:
    """Tries every collection of shapes that the table can supply at once.

    Shapes are added in order of their numbers, so the stack of them fits one integer: the shape
    `n` at depth `d` is bit `n + d`.
    """
    counts = rank_counts(table)
    best = used = stack = depth = 0
    untried = _fitting(value, counts)
    while untried or stack:
        if untried:
            number = first(untried)
            stack |= 1 << number + depth
            depth += 1
            used += SHAPES[value, number]
            taken = _earliest(used, table)
            if _beats(taken, best):
                best = taken
        else:
            top = stack
            while top & top - 1:
                top &= top - 1
            stack ^= top
            depth -= 1
            number = first(top) - depth
            used -= SHAPES[value, number]
            number += 1
        untried = _fitting(value, counts - used) >> number << number
    return best


@helper
def _earliest(counts: int, table: int) -> int:
    """That many of each rank, first in deck order: the best choice, since denari come first."""
    left = table
    while counts:
        shift = first(counts) & ~3
        free = left & 15 << shift
        left ^= free & -free
        counts -= 1 << shift
    return table ^ left


@helper
def _beats(one: int, other: int) -> bool:
    """More cards win; then more denari; then the first card in which the two differ."""
    lead = 16 * (count(one) - count(other)) + count(one & DENARI) - count(other & DENARI)
    differing = one ^ other
    return lead > 0 if lead else one & differing & -differing != 0
