"""Tree search from a view, for a number of iterations or for a time."""

import math
import time
from collections.abc import Callable
from random import Random
from typing import Final, NamedTuple

from scopone.fast.chance import new_luck
from scopone.fast.checks import check_turn, checked_count, checked_real
from scopone.fast.hidden import hidden_of
from scopone.fast.playout import EPSILON
from scopone.fast.position import move_bits, new_moves
from scopone.fast.tree import ROOT, grow, new_tree, slot_of
from scopone.move import Move
from scopone.view import View

# In points. Margins spread more when a hand must capture, as that sets off runs of scope.
_EXPLORATION: Final = 2.0
_EXPLORATION_IF_FORCED: Final = 5.0

# Iterations between checks of the timer and of Ctrl-C: a fraction of a millisecond.
_STRIDE: Final = 100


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
    iterations: int = 4000,
    rng: Random | None = None,
    *,
    time_ms: float | None = None,
    exploration: float | None = None,
    epsilon: float = EPSILON,
    timer: Callable[[], float] = time.perf_counter,
) -> Search:
    """Searches for `iterations`, or until `time_ms` has passed on `timer`, which gives seconds."""
    allowed_ms = math.inf if time_ms is None else checked_real("time_ms", time_ms)
    deadline = timer() + allowed_ms / 1000
    check_turn(view)
    left = checked_count("iterations", iterations)
    if exploration is None:
        exploration = _EXPLORATION_IF_FORCED if view.rules.must_capture else _EXPLORATION
    settings = checked_real("exploration", exploration), checked_real("epsilon", epsilon, 1)
    tree, hidden, luck, moves = new_tree(left), hidden_of(view), new_luck(rng), new_moves()
    while left:
        stride = min(left, _STRIDE)
        grow(tree, hidden, stride, *settings, luck, moves)
        left -= stride
        if timer() >= deadline:
            break

    estimates = []
    for move in view.legal:
        node = tree[slot_of(tree, ROOT, move_bits(move))]
        visits = int(node["visits"])
        estimates.append(Estimate(move, visits, int(node["total"]) / max(visits, 1)))
    return Search(tuple(sorted(estimates, key=lambda each: (-each.visits, -each.margin))))
