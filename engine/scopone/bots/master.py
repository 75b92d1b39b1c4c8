"""The strongest house bot, on `scopone.fast.master`, which is imported only when it is needed."""

import time
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Final

from scopone.bots.search import time_allowed_ms
from scopone.move import Move
from scopone.view import Player, View

PLAYOUTS: Final = 10_000


def play(
    view: View,
    rng: Random,
    playouts: int = PLAYOUTS,
    timer: Callable[[], float] = time.perf_counter,
) -> Move:
    """The same `rng` gives the same move, unless the clock ends the search early."""
    from scopone.fast import master

    if len(view.legal) == 1:
        return view.legal[0]
    return master.choose(view, playouts, rng, time_ms=time_allowed_ms(view), timer=timer)


def player(rng: Random, *, playouts: int = PLAYOUTS) -> Player:
    """Compiles now, so that no move pays for it. Raises ImportError without the `fast` extra."""
    from scopone.fast import master

    master.warm_up()
    return partial(play, rng=rng, playouts=playouts)
