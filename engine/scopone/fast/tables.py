"""What kernels look up, all worked out from the plain engine.

A *shape* is a sum without its suits: how many cards it takes of each rank, as `rank_counts` packs
them. Tables over sets of cards are indexed a byte, which is two ranks, at a time.
"""

from collections.abc import Callable
from typing import Final

import numpy as np

from scopone import capture, sums
from scopone._worth import WORTH
from scopone.deck import ALL_CARDS, SUITS, Card, unpack
from scopone.fast.bits import Integers, rank_counts
from scopone.scoring import PRIMIERA_VALUES

_SUMS: Final = [[], *(sums.every_sum(value, ALL_CARDS.bits) for value in range(1, 11))]
_SHAPES: Final = [sorted(set(map(rank_counts, each))) for each in _SUMS]


def _shapes() -> Integers:
    most = max(map(len, _SHAPES))
    return np.array([shapes + [0] * (most - len(shapes)) for shapes in _SHAPES], np.int64)


def _fitting() -> Integers:
    table = np.zeros((len(_SHAPES), 5, 256), np.int64)
    have = np.arange(256)
    for value, shapes in enumerate(_SHAPES):
        for number, shape in enumerate(shapes):
            need = np.array([[shape >> 8 * byte & 255] for byte in range(5)])
            enough = (have & 15 >= need & 15) & (have >> 4 >= need >> 4)
            table[value][enough] |= 1 << number
    return table


def _by_byte(measure: Callable[[tuple[Card, ...]], object], dtype: type) -> Integers:
    rows = [[measure(unpack(bits << 8 * byte)) for bits in range(256)] for byte in range(5)]
    return np.array(rows, dtype)


def _best_by_suit(cards: tuple[Card, ...]) -> list[int]:
    return [
        max((PRIMIERA_VALUES[card.rank] for card in cards if card.suit == suit), default=0)
        for suit in SUITS
    ]


MAX_MOVES: Final = len(SUITS) * (sum(map(len, _SUMS)) + 10)
"""More moves than any hand has on any table."""

OF_VALUE: Final = np.array(sums.OF_VALUE, np.int64)
FIGURES: Final = ALL_CARDS.bits & ~sums.BELOW[capture.LOWEST_FIGURE]

WITH_VALUES: Final = np.array(
    [sum(sums.OF_VALUE[n + 1] for n in range(10) if values >> n & 1) for values in range(1024)],
    np.int64,
)
"""For a set of values, with bit `v - 1` standing for `v`, all the cards that have one."""

SHAPES: Final = _shapes()
"""`SHAPES[v, n]` is the `n`th shape that adds up to `v`."""

FITTING: Final = _fitting()
"""`FITTING[v, byte, counts]` has bit `n` on if those two ranks have enough for `SHAPES[v, n]`."""

PRIMIERA: Final = _by_byte(_best_by_suit, np.int8)
"""`PRIMIERA[byte, cards, suit]` is the primiera value of the best of those cards in the suit."""

WEIGHTS: Final = _by_byte(
    lambda cards: sum(round(100 * WORTH[card.index]) << 8 | card.value for card in cards),
    np.int32,
)
"""The cards' values added up in the low byte; above it, their worth to `greedy` in hundredths."""
