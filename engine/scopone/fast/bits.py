"""Sets of cards as 40-bit integers, the same as `Cards.bits`."""

from typing import Any, TypeAlias

import numpy as np
from numba import int64
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from scopone.fast.compiling import helper

Integers: TypeAlias = NDArray[np.int64]


def count(cards: int) -> int:
    """How many cards the set has."""
    return int(cards).bit_count()


def first(cards: int) -> int:
    """The index of the first card in a set that isn't empty."""
    return count(~cards & cards - 1)


@intrinsic
def _popcount(context: Any, bits: Any) -> Any:
    return int64(int64), lambda context, builder, signature, args: builder.ctpop(args[0])


overload(count)(lambda cards: lambda cards: _popcount(cards))  # type: ignore[call-arg]
helper(first)


@helper
def rank_counts(cards: int) -> int:
    """Each rank's four bits replaced by how many of them are on."""
    pairs = cards - (cards >> 1 & 0x55_5555_5555)
    return (pairs & 0x33_3333_3333) + (pairs >> 2 & 0x33_3333_3333)
