"""What each card is worth to a greedy player, as a rough share of one point."""

from typing import Final

from scopone.deck import DECK, DENARI, SETTEBELLO, Card

_ANY_CARD: Final = 0.06
_DENARO: Final = 0.12
_SETTEBELLO: Final = 1.0
_FOR_PRIMIERA: Final = {"7": 0.25, "6": 0.1, "A": 0.05}


def _worth(card: Card) -> float:
    return (
        _ANY_CARD
        + _DENARO * (card in DENARI)
        + _SETTEBELLO * (card is SETTEBELLO)
        + _FOR_PRIMIERA.get(card.rank, 0.0)
    )


WORTH: Final = tuple(map(_worth, DECK))
