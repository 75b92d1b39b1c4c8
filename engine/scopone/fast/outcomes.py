"""How each legal move turns out in each sampled deal, for those who need more than a mean."""

from random import Random
from typing import Final

import numpy as np

from scopone.deck import SETTEBELLO
from scopone.fast.analysis import MAX_ENDGAME
from scopone.fast.bits import Integers, count
from scopone.fast.captures import DENARI
from scopone.fast.chance import Luck, new_luck, random_bits
from scopone.fast.checks import check_turn, checked_count
from scopone.fast.compiling import helper, kernel
from scopone.fast.hidden import Hidden, deal_hidden, hidden_of
from scopone.fast.minimax import UNBOUNDED, best_margin
from scopone.fast.playout import EPSILON, play_out
from scopone.fast.position import Position, after, margin, move_bits, new_moves
from scopone.view import View

ITEMS: Final = ("scope", "their scope", "carte", "denari", "settebello", "primiera")
"""The parts of a margin, which add up to it. The opponents' scope count as negative."""

_SETTEBELLO: Final = SETTEBELLO.bit


def playout_items(view: View, samples: int, rng: Random | None = None) -> Integers:
    """The margins of playouts, indexed by sample, by move in `view.legal`, and by `ITEMS`."""
    choices = _choices(view)
    items = np.empty((checked_count("samples", samples), len(choices), len(ITEMS)), np.int64)
    _play_out_each(hidden_of(view), choices, EPSILON, new_luck(rng), new_moves(), items)
    return items


def solved_margins(view: View, samples: int, rng: Random | None = None) -> Integers:
    """Exact margins with every hand showing, indexed by sample and by move in `view.legal`."""
    choices = _choices(view)
    depth = checked_count("the plays left", view.plays_left, MAX_ENDGAME)
    margins = np.empty((checked_count("samples", samples), len(choices)), np.int64)
    _solve_each(hidden_of(view), choices, UNBOUNDED, new_luck(rng), new_moves(depth), margins)
    return margins


def _choices(view: View) -> Integers:
    check_turn(view)
    return np.array([move_bits(move) for move in view.legal], np.int64)


@kernel
def _play_out_each(
    hidden: Hidden, choices: Integers, epsilon: float, luck: Luck, moves: Integers, items: Integers
) -> None:
    for sample in range(len(items)):
        position = deal_hidden(hidden, luck)
        # Common random numbers: the moves share their playouts' luck as well as the deal.
        shared = random_bits(luck)
        for row in range(len(choices)):
            luck[0] = shared
            end = play_out(after(position, choices[row]), epsilon, luck, moves)
            _itemise(end, position.turn & 1, items[sample, row])
        luck[0] = ~shared


@kernel
def _solve_each(
    hidden: Hidden, choices: Integers, bound: int, luck: Luck, moves: Integers, margins: Integers
) -> None:
    for sample in range(len(margins)):
        position = deal_hidden(hidden, luck)
        for row in range(len(choices)):
            margins[sample, row] = -best_margin(after(position, choices[row]), -bound, bound, moves)


@helper
def _itemise(end: Position, side: int, items: Integers) -> None:
    ours = end.piles[side] | end.table * (end.last_side == side)
    theirs = end.piles[1 - side] | end.table * (end.last_side != side)
    items[0] = end.scope[side]
    items[1] = -end.scope[1 - side]
    items[2] = np.sign(count(ours) - count(theirs))
    items[3] = np.sign(count(ours & DENARI) - count(theirs & DENARI))
    items[4] = 1 if ours & _SETTEBELLO else -1
    items[5] = margin(end, side) - items[0] - items[1] - items[2] - items[3] - items[4]
