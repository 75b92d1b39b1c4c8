"""Makes the most valuable capture or the cheapest discard, and avoids leaving a scopa."""

from random import Random
from typing import Final

from scopone._worth import WORTH
from scopone.capture import sweepers
from scopone.deck import DECK, DENARI, SETTEBELLO, Card  # noqa: F401 (importable since 0.1.0)
from scopone.move import Move
from scopone.view import Player, View

# Worths are rough shares of one point. A scopa counts for more than its own point, because the
# next seat must lay a card on the empty table, where the scorer's partner may sweep it in turn.
_SCOPA: Final = 3.0

# A card laid down is not yet lost: either side may take it.
_DISCARD_LOSS: Final = 0.5
# Each unseen card is in one of three hands.
_NEXT_SEAT_LACKS_IT: Final = 2 / 3


def play(view: View) -> Move:
    if len(view.legal) == 1:
        return view.legal[0]
    return max(view.legal, key=lambda move: _gain(view, move) - _risk(view, move))


def player(rng: Random) -> Player:
    """Greedy is deterministic, so every seat can share one function."""
    return play


def _gain(view: View, move: Move) -> float:
    played = WORTH[move.card.index]
    if not move.captured:
        return -_DISCARD_LOSS * played
    taken = sum(WORTH[card.index] for card in move.captured)
    return played + taken + _SCOPA * view.is_scopa(move)


def _risk(view: View, move: Move) -> float:
    """What the next seat can expect from sweeping the table that `move` leaves."""
    table = view.table_after(move)
    threats = sweepers(table, view.rules)
    if not threats:
        return 0.0
    chance = 1 - _NEXT_SEAT_LACKS_IT ** len(threats & view.unseen)
    return chance * (_SCOPA + sum(WORTH[card.index] for card in table))
