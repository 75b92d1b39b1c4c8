"""Plays candidate moves out in the same sampled deals."""

from typing import Final

import numpy as np

from scopone.fast.bits import Integers
from scopone.fast.chance import Luck
from scopone.fast.compiling import helper, kernel
from scopone.fast.master.inference import Belief, draw_deal
from scopone.fast.master.policy import Reals, draw, note_play, weigh_moves
from scopone.fast.minimax import UNBOUNDED, best_margin
from scopone.fast.position import Position, after, legal_moves, points

SOLVED_PLAYS: Final = 8
"""The last plays of a playout, which are the best with every hand showing."""


@kernel
def simulate(
    belief: Belief,
    candidates: Integers,
    deals: int,
    factors: Reals,
    rewards: Integers,
    signals: Integers,
    luck: Luck,
    moves: Integers,
    odds: Reals,
) -> None:
    """Each row of `candidates` is a move and a total, to which each deal adds its reward."""
    for _ in range(deals):
        start = draw_deal(belief, luck)
        for row in range(len(candidates)):
            for number in range(len(signals)):
                signals[number] = belief.signals[number]
            note_play(signals, start, candidates[row, 0])
            position = after(start, candidates[row, 0])
            for plays_left in range(belief.plays_left - 1, 0, -1):
                found = legal_moves(position, moves)
                if found == 1:
                    move = moves[0]
                elif plays_left <= SOLVED_PLAYS:
                    move = _best_move(position, moves, found)
                else:
                    total = weigh_moves(position, plays_left, signals, factors, moves, odds, found)
                    move = moves[draw(odds, found, total, luck)]
                note_play(signals, position, move)
                position = after(position, move)
            first, second = points(position)
            candidates[row, 1] += rewards[first, second] * (1 - 2 * (start.turn & 1))


@helper
def _best_move(position: Position, moves: Integers, found: int) -> int:
    floor = int(np.int64(-UNBOUNDED))
    best, most = 0, floor
    for number in range(found):
        margin = -best_margin(after(position, moves[number]), floor, -most, moves[found:])
        if margin > most:
            best, most = moves[number], margin
    return best
