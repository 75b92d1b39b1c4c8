"""Sampling, playouts and endgames, on the plain engine's values."""

from functools import cache
from random import Random
from typing import Final

import numpy as np

from scopone.deal import Deal
from scopone.deck import Cards
from scopone.fast.chance import new_luck
from scopone.fast.checks import check_turn, checked_count, checked_real
from scopone.fast.hidden import deal_hidden, hidden_of
from scopone.fast.ismcts import search
from scopone.fast.minimax import UNBOUNDED, best_margin
from scopone.fast.playout import EPSILON, add_playouts
from scopone.fast.position import Position, after, move_bits, new_moves, position_of
from scopone.fast.tree import doubled, new_tree
from scopone.move import Move
from scopone.rules import Rules
from scopone.view import View

# Beyond this a solution can take minutes, during which compiled code can't be interrupted.
MAX_ENDGAME: Final = 24


def sample_deals(view: View, samples: int = 1, rng: Random | None = None) -> list[Deal]:
    """Deals that fit all that the view shows and proves, each such deal being equally likely."""
    hidden, luck = hidden_of(view), new_luck(rng)
    draws = range(checked_count("samples", samples))
    return [Deal.imagined(view, map(Cards, deal_hidden(hidden, luck).hands)) for _ in draws]


def playouts(
    view: View, samples: int = 500, rng: Random | None = None, *, epsilon: float = EPSILON
) -> dict[Move, float]:
    """Each legal move's mean margin when it is played out in the same sampled deals."""
    check_turn(view)
    samples, epsilon = checked_count("samples", samples), checked_real("epsilon", epsilon, 1)
    choices = np.array([(move_bits(move), 0) for move in view.legal], np.int64)
    add_playouts(hidden_of(view), choices, samples, epsilon, new_luck(rng), new_moves())
    return dict(zip(view.legal, (choices[:, 1] / samples).tolist(), strict=True))


def solve(deal: Deal) -> dict[Move, int]:
    """Each legal move's exact margin, if all four seats see every card and play their best."""
    if not isinstance(deal, Deal):
        raise TypeError(f"solve takes a Deal, not a {type(deal).__name__}; for a view, use endgame")
    margins = _solved(position_of(deal), deal.legal, sum(map(len, deal.hands)))
    return dict(zip(deal.legal, margins, strict=True))


def endgame(view: View, samples: int = 50, rng: Random | None = None) -> dict[Move, float]:
    """Each legal move's exact margin, as `solve` gives it, averaged over sampled deals."""
    check_turn(view)
    hidden, luck = hidden_of(view), new_luck(rng)
    draws = range(checked_count("samples", samples))
    margins = [_solved(deal_hidden(hidden, luck), view.legal, view.plays_left) for _ in draws]
    return dict(zip(view.legal, np.mean(margins, axis=0).tolist(), strict=True))


@cache
def warm_up() -> None:
    """Compiles the engine, or loads it from its cache. Call it before any clock is running."""
    deal = Deal.shuffled(0, 0, Rules())
    while len(deal.plays) < 32:
        deal = deal.after(deal.legal[0])
    view = deal.view(0)
    for analyse in (search, playouts, endgame):
        analyse(view, 1)
    doubled(new_tree(1))


def _solved(position: Position, legal: tuple[Move, ...], plays_left: int) -> list[int]:
    if plays_left > MAX_ENDGAME:
        raise ValueError(
            f"an endgame has at most {MAX_ENDGAME} plays left, and this has {plays_left}; "
            "until then, use search or playouts"
        )
    moves = new_moves(plays_left)
    following = (after(position, move_bits(move)) for move in legal)
    return [-best_margin(each, -UNBOUNDED, UNBOUNDED, moves) for each in following]
