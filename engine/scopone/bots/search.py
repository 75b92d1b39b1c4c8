"""Information-set tree search on `scopone.fast`, which is imported only when it is needed."""

import time
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Final

from scopone.move import Move
from scopone.view import Player, View

ITERATIONS: Final = 20_000

# The rest of a move's time, and the whole bank, are left for a busy machine and for the network.
_SHARE_OF_CLOCK: Final = 0.5


def play(
    view: View,
    rng: Random,
    iterations: int = ITERATIONS,
    timer: Callable[[], float] = time.perf_counter,
) -> Move:
    """The same `rng` gives the same move, unless the clock ends the search early."""
    from scopone import fast

    if len(view.legal) == 1:
        return view.legal[0]
    return fast.search(view, iterations, rng, time_ms=time_allowed_ms(view), timer=timer).move


def time_allowed_ms(view: View) -> float | None:
    return _SHARE_OF_CLOCK * view.clock.move_ms if view.clock else None


def player(rng: Random, *, iterations: int = ITERATIONS) -> Player:
    """Compiles now, so that no move pays for it. Raises ImportError without the `fast` extra."""
    from scopone import fast

    fast.warm_up()
    return partial(play, rng=rng, iterations=iterations)
