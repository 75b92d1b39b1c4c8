"""Tree search from a view, for a number of iterations or for a time."""

import math
import time
from collections.abc import Callable
from random import Random
from typing import Final, NamedTuple

from scopone.fast.chance import new_luck
from scopone.fast.checks import MAX_COUNT, check_turn, checked_count, checked_real
from scopone.fast.hidden import hidden_of
from scopone.fast.playout import EPSILON
from scopone.fast.position import move_bits, new_moves
from scopone.fast.tree import ROOT, doubled, grow, new_tree, room_in, slot_of
from scopone.move import Move
from scopone.view import View

# In points. Margins spread more when a hand must capture, as that sets off runs of scope.
_EXPLORATION: Final = 2.0
_EXPLORATION_IF_FORCED: Final = 5.0

# Iterations between checks of the timer and of Ctrl-C: a fraction of a millisecond.
_STRIDE: Final = 100

# The iterations that the first table has room for, in under a megabyte.
_FIRST_ROOM: Final = 20_000
# Doubling the table can't be interrupted, and takes less than this share of the time so far.
_DOUBLING_SHARE: Final = 0.1


class Estimate(NamedTuple):
    move: Move
    visits: int
    margin: float
    """The mean of the side's points for the deal less its opponents'; 0 with no visits."""


class Search(NamedTuple):
    estimates: tuple[Estimate, ...]
    """One for each legal move, the most visited first."""

    @property
    def move(self) -> Move:
        return self.estimates[0].move

    @property
    def iterations(self) -> int:
        return sum(estimate.visits for estimate in self.estimates)


def search(
    view: View,
    iterations: int | None = 4000,
    rng: Random | None = None,
    *,
    time_ms: float | None = None,
    exploration: float | None = None,
    epsilon: float = EPSILON,
    timer: Callable[[], float] = time.perf_counter,
) -> Search:
    """Searches for `iterations`, or until `time_ms` has passed on `timer`, which gives seconds.

    With `iterations` None, time alone ends the search. Memory grows with the nodes added.
    """
    allowed_ms = math.inf if time_ms is None else checked_real("time_ms", time_ms)
    began = timer()
    deadline = began + allowed_ms / 1000
    check_turn(view)
    if iterations is None and allowed_ms == math.inf:
        raise ValueError("a search with iterations=None needs a time_ms, or it would never end")
    left = MAX_COUNT if iterations is None else checked_count("iterations", iterations)
    if exploration is None:
        exploration = _EXPLORATION_IF_FORCED if view.rules.must_capture else _EXPLORATION
    settings = checked_real("exploration", exploration), checked_real("epsilon", epsilon, 1)
    room = min(left, _FIRST_ROOM)
    tree, hidden, luck, moves = new_tree(room), hidden_of(view), new_luck(rng), new_moves()
    while left:
        stride = min(left, _STRIDE)
        grow(tree, hidden, stride, *settings, luck, moves)
        left, room = left - stride, room - stride
        if (now := timer()) >= deadline:
            break
        if room < min(left, _STRIDE) and (room := room_in(tree)) < len(tree) // 16:
            if now + _DOUBLING_SHARE * (now - began) >= deadline:
                break
            tree = doubled(tree)
            room = room_in(tree)

    estimates = []
    for move in view.legal:
        node = tree[slot_of(tree, ROOT, move_bits(move))]
        visits = int(node["visits"])
        estimates.append(Estimate(move, visits, int(node["total"]) / max(visits, 1)))
    return Search(tuple(sorted(estimates, key=lambda each: (-each.visits, -each.margin))))
