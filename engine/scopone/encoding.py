"""Views and moves as arrays, for learning. Needs NumPy and nothing else.

Everything here is computed from a `View`, so training and play see the same numbers, and no hidden
card can leak in. Seats and sides are counted from the viewer, so one policy suits all four seats.
"""

import operator
from collections.abc import Mapping
from itertools import accumulate, groupby
from types import MappingProxyType
from typing import Final, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scopone.capture import sweepers
from scopone.deck import DECK, DENARI, SETTEBELLO
from scopone.illegal import IllegalMoveError
from scopone.move import Move
from scopone.rules import MAX_TARGET
from scopone.sums import OF_VALUE
from scopone.view import View

Floats: TypeAlias = NDArray[np.float32]

CHOICES: Final = 56
"""The most captures that one card can have to choose from.

A card whose value is on the table always captures, so only the four cards dealt face up can repeat
a value there. The tests try every card on the fullest tables that this allows.
"""
ACTIONS: Final = CHOICES * len(DECK)
"""Action `40 * choice + card.index` plays the card, with that one of its legal moves, from 0."""


def _layout(**sizes: int) -> Mapping[str, slice]:
    ends = accumulate(sizes.values())
    parts = zip(sizes.items(), ends, strict=True)
    return MappingProxyType({name: slice(end - size, end) for (name, size), end in parts})


OBSERVATION: Final = _layout(
    hand=40,
    table=40,
    unseen=40,
    piles=2 * 40,
    played=4 * 40,
    discarded=40,
    latest=40,
    position=4,
    last_capture=2,
    scope=2,
    score=2,
    plays_left=1,
    rules=5,
)
"""Where each part lies in an observation."""
OBSERVATION_SIZE: Final = OBSERVATION["rules"].stop

MOVE_FEATURES: Final = _layout(
    card=12, won=12, left=12, scopa=1, sweepers=1, twins=2, safe=1, plays_left=1
)
"""Where each part lies in a row of `move_features`."""
MOVE_FEATURES_SIZE: Final = MOVE_FEATURES["plays_left"].stop

_MOST_SCOPE: Final = 20
# For each card: its value, one-hot; whether it is a denaro; whether it is the settebello.
_TRAITS: Final = np.array(
    [[*(c.value == v for v in range(1, 11)), c in DENARI, c is SETTEBELLO] for c in DECK],
    np.float32,
)


def observation(view: View) -> Floats:
    """`OBSERVATION_SIZE` numbers from 0 to 1, laid out as in `OBSERVATION`."""
    rules, sides = view.rules, (view.side, 1 - view.side)
    played, discarded = [0] * 4, 0
    for seat, card, captured, _ in view.plays:
        played[(seat - view.seat) % 4] |= card.bit
        if not captured:
            discarded |= card.bit
    latest = sum(play.card.bit for play in view.plays[-3:])
    piles = (view.piles[side].bits for side in sides)
    sets = [view.hand.bits, view.table.bits, view.unseen.bits, *piles, *played, discarded, latest]
    capturer = view.last_capturer
    numbers = [
        *((view.seat - view.dealer - 1) % 4 == place for place in range(4)),
        *(capturer is not None and capturer % 2 == side for side in sides),
        *(view.scope[side] / _MOST_SCOPE for side in sides),
        *(min(view.score[side] / rules.target, 1) for side in sides),
        view.plays_left / len(DECK),
        *(rules.take_all, rules.figure_sums, rules.must_capture, rules.hand_size == 10),
        rules.target / MAX_TARGET,
    ]
    return np.concatenate([_planes(sets).ravel(), numbers], dtype=np.float32)


def legal_actions(view: View) -> list[int]:
    """The action of each move in `view.legal`, in the same order."""
    actions = []
    for card, moves in groupby(view.legal, key=lambda move: move.card):
        for choice, _ in enumerate(moves):
            if choice == CHOICES:
                raise ValueError(
                    f"{card} has over {CHOICES} captures: no deal leads to the table {view.table}"
                )
            actions.append(choice * len(DECK) + card.index)
    return actions


def action_mask(view: View) -> NDArray[np.int8]:
    """1 for each of the `ACTIONS` that is legal. All 0 when it isn't this seat's turn."""
    mask = np.zeros(ACTIONS, np.int8)
    mask[legal_actions(view)] = 1
    return mask


def to_move(view: View, action: SupportsIndex) -> Move:
    """The move that `action` stands for. Raises `IllegalMoveError` if the mask rules it out."""
    moves = dict(zip(legal_actions(view), view.legal, strict=True))
    try:
        return moves[operator.index(action)]
    except (KeyError, TypeError):
        legal = ", ".join(f"{number} ({move})" for number, move in moves.items()) or "none"
        raise IllegalMoveError(
            f"action {action} is not legal: apply the action mask. Legal actions: {legal}"
        ) from None


def to_action(view: View, move: Move) -> int:
    """The action that stands for one of `view.legal`."""
    if move not in view.legal:
        legal = ", ".join(map(str, view.legal)) or "none"
        raise IllegalMoveError(f"{move} is not a legal move, and has no action. Legal: {legal}")
    return legal_actions(view)[view.legal.index(move)]


def move_features(view: View) -> Floats:
    """What each move in `view.legal` would do: a row each, laid out as in `MOVE_FEATURES`.

    A policy that scores these rows need not learn the rules first, as one must from `observation`.
    """
    sets, numbers = [], []
    unseen = view.unseen.bits
    for move in view.legal:
        card, left = move.card, view.table_after(move)
        sets += [card.bit, card.bit | move.captured.bits if move.captured else 0, left.bits]
        twins = OF_VALUE[card.value] ^ card.bit
        numbers += [
            view.is_scopa(move),
            (sweepers(left, view.rules).bits & unseen).bit_count(),
            (twins & view.hand.bits).bit_count(),
            (twins & unseen).bit_count(),
            sum(not OF_VALUE[each.value] & unseen for each in left),
            view.plays_left / len(DECK),
        ]
    counted = MOVE_FEATURES["left"].stop
    counts = (_planes(sets) @ _TRAITS).reshape(-1, counted)
    rest = np.array(numbers, np.float32).reshape(-1, MOVE_FEATURES_SIZE - counted)
    return np.concatenate([counts, rest], axis=1, dtype=np.float32)


def _planes(sets: list[int]) -> NDArray[np.uint8]:
    """A row of 40 zeros and ones, in deck order, for each set of cards."""
    octets = np.array(sets, "<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=len(DECK), bitorder="little")
