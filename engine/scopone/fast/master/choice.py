"""Shares a move's effort between inference and playouts, and picks the move."""

import math
import time
from collections.abc import Callable
from functools import cache
from random import Random
from typing import Final

import numpy as np

from scopone.deal import Deal
from scopone.fast.chance import new_luck
from scopone.fast.checks import check_turn, checked_count, checked_real
from scopone.fast.master.inference import belief_of, infer
from scopone.fast.master.policy import Reals, load_weights, new_signals, weigh_moves
from scopone.fast.master.rewards import POINT, rewards_for
from scopone.fast.master.simulation import SOLVED_PLAYS, simulate
from scopone.fast.position import move_bits, move_of, new_moves
from scopone.move import Move
from scopone.rules import Rules
from scopone.view import View

# Other players are not this policy, so their plays are judged by a flatter one.
_SHARPNESS_OF_OTHERS: Final = 0.5
# Inference takes one sample for this many playouts allowed, which is about a tenth of the time.
_PLAYOUTS_A_SAMPLE: Final = 150
_SHARE_FOR_INFERENCE: Final = 0.2
# A move's total starts at this many points for each unit of its log-odds.
_PRIOR: Final = 1.8
_PRIOR_IF_FORCED: Final = 3.0
# Playouts between checks of the timer and of Ctrl-C: a fraction of a millisecond.
_STRIDE: Final = 20


def choose(
    view: View,
    playouts: int,
    rng: Random | None = None,
    *,
    time_ms: float | None = None,
    timer: Callable[[], float] = time.perf_counter,
) -> Move:
    """The best move after about `playouts`, or once `time_ms` has passed on `timer`.

    It uses sequential halving: in each stage the moves that remain meet the same deals, and the
    worse half is dropped.
    """
    began = timer()
    allowed_s = math.inf if time_ms is None else checked_real("time_ms", time_ms) / 1000
    check_turn(view)
    playouts, forced = checked_count("playouts", playouts), view.rules.must_capture
    belief, luck, moves = belief_of(view), new_luck(rng), new_moves(SOLVED_PLAYS)
    odds, signals = np.empty(len(moves)), new_signals()
    own, others = _factors(forced, 1), _factors(forced, _SHARPNESS_OF_OTHERS)

    for done in range(2 + playouts // _PLAYOUTS_A_SAMPLE):
        infer(belief, done, others, luck, moves, odds)
        if timer() - began >= _SHARE_FOR_INFERENCE * allowed_s:
            break

    legal = np.array([move_bits(move) for move in view.legal], np.int64)
    weigh_moves(belief.known, belief.plays_left, belief.signals, own, legal, odds, len(legal))
    candidates = np.empty((len(legal), 2), np.int64)
    candidates[:, 0] = legal
    candidates[:, 1] = np.log(odds[: len(legal)]) * POINT * (_PRIOR_IF_FORCED if forced else _PRIOR)
    rewards = rewards_for(view.score, view.rules.target, forced)

    for stages_left in range((len(legal) - 1).bit_length(), 0, -1):
        now, deals = timer(), max(1, _STRIDE // len(candidates))
        stage_ends, quota = now + (began + allowed_s - now) / stages_left, playouts // stages_left
        while quota > 0 and timer() < stage_ends:
            simulate(belief, candidates, deals, own, rewards, signals, luck, moves, odds)
            spent = deals * len(candidates)
            quota, playouts = quota - spent, playouts - spent
        ranked = (-candidates[:, 1]).argsort(kind="stable")
        candidates = candidates[ranked[: (len(candidates) + 1) // 2]]
    return move_of(candidates[0, 0], view.table)


@cache
def warm_up() -> None:
    """Compiles this search, or loads it from its cache. `scopone.fast.warm_up` leaves it out."""
    for name in ("automatic", "traditional"):
        deal = Deal.shuffled(0, 0, Rules.named(name))
        while len(deal.legal) == 1:
            deal = deal.after(deal.legal[0])
        choose(deal.view(len(deal.plays) % 4), _STRIDE)


@cache
def _factors(must_capture: bool, sharpness: float) -> Reals:
    return np.exp(sharpness * load_weights(must_capture))
