"""The search for sums among table cards, on bit sets. `capture` caches its answers."""

from collections.abc import Iterator
from functools import cache
from typing import Final

from scopone.deck import DENARI, unpack

OF_VALUE: Final = (0, *(0b1111 << 4 * rank for rank in range(10)))
"""`OF_VALUE[v]` is the four cards of value `v`."""

BELOW: Final = (0, *((1 << 4 * rank) - 1 for rank in range(10)))
"""`BELOW[v]` is every card of a value under `v`: those that can be part of a sum of `v`."""


def every_sum(value: int, table: int) -> list[int]:
    """Each set of lower cards that adds up to `value`: smallest first, then by deck indexes."""
    return sorted(_adding_up_to(value, table & BELOW[value]), key=int.bit_count)


def _adding_up_to(value: int, table: int) -> Iterator[int]:
    """Yields in dictionary order of deck indexes."""
    for card in unpack(table):
        table ^= card.bit
        if card.value == value:
            yield card.bit
        elif card.value > value:
            return
        elif 2 * card.value <= value:
            for rest in _adding_up_to(value - card.value, table):
                yield card.bit | rest


def best_sums(value: int, table: int) -> int:
    """The separate sums of `value` that take the most cards, ties broken as in `_beats`.

    Within a rank an earlier card always beats a later one, since denari come first. So only how
    many cards each rank gives is searched, from the highest rank down, which keeps even a table
    of 36 cards to a few thousand states.
    """
    known = {0: 0}

    def best_of(left: int) -> int:
        if left not in known:
            top = (left.bit_length() + 3) // 4
            best = best_of(left & BELOW[top])
            for shape in _shapes(value, top):
                if taken := _earliest(shape, left):
                    taken |= best_of(left ^ taken)
                    if _beats(taken, best):
                        best = taken
            known[left] = best
        return known[left]

    return best_of(table & BELOW[value])


@cache
def _shapes(total: int, top: int) -> tuple[tuple[int, ...], ...]:
    """The descending lists of values that start with `top` and add up to `total`."""
    if total == top:
        return ((top,),)
    return tuple(
        (top, *rest)
        for following in range(1, min(top, total - top) + 1)
        for rest in _shapes(total - top, following)
    )


def _earliest(shape: tuple[int, ...], table: int) -> int:
    """The first cards in deck order that have these values, or 0 if the table lacks one."""
    taken = 0
    for value in shape:
        free = (table ^ taken) & OF_VALUE[value]
        if not free:
            return 0
        taken |= free & -free
    return taken


def _beats(one: int, other: int) -> bool:
    """More cards win; then more denari; then the first card in which the two differ."""
    if lead := one.bit_count() - other.bit_count():
        return lead > 0
    if lead := (one & DENARI.bits).bit_count() - (other & DENARI.bits).bit_count():
        return lead > 0
    differing = one ^ other
    return bool(one & differing & -differing)
