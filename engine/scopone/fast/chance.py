"""Random numbers for kernels, from a state that the caller owns, so that results repeat."""

from random import Random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from scopone.fast.compiling import kernel

Luck: TypeAlias = NDArray[np.uint64]


def new_luck(rng: Random | None = None) -> Luck:
    """A random generator's state (`luck`), seeded from `rng`, or else by the system."""
    if not isinstance(rng, Random | None):
        raise TypeError(f"rng is a generator such as random.Random(1), not {rng!r}")
    return np.array([(rng or Random()).getrandbits(64)], np.uint64)


@kernel
def random_bits(luck: Luck) -> int:
    """63 random bits, by the SplitMix64 generator."""
    luck[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = luck[0]
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((mixed ^ mixed >> np.uint64(31)) >> np.uint64(1))  # type: ignore[return-value]
