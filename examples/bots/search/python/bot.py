"""A Monte Carlo bot. Edit `play`. It needs the `fast` extra."""

import time
from random import Random

from scopone import Move, View, fast

THINKING_SHARE = 0.6
"""The rest of a move's time is a reserve against a busy machine."""
BATCH = 50
"""The deals sampled between two looks at the clock."""

fast.warm_up()  # At start-up, so that compiling is not on the clock.
rng = Random()


def play(view: View) -> Move:
    """Tries every legal move on the same sampled deals, and returns the one that leads by most."""
    if len(view.legal) == 1:
        return view.legal[0]
    move_ms = view.clock.move_ms if view.clock else 50
    deadline_s = time.monotonic() + THINKING_SHARE * move_ms / 1000
    leads = dict.fromkeys(view.legal, 0.0)
    while True:
        for move, lead in fast.playouts(view, BATCH, rng).items():
            leads[move] += lead
        if time.monotonic() >= deadline_s:
            return max(view.legal, key=leads.__getitem__)
