"""From what a person types to the move that they mean."""

import re
from typing import Final

from arena.errors import InvalidError
from scopone import Card, Move, View, card, cards
from scopone.illegal import broken_rule

_PIPS: Final = str.maketrans("♦♥♠♣", "DCSB")
_FILLER: Final = re.compile(r"TAKES?|[\s,;:+.X\ufeff-]")
_CARD: Final = re.compile(r"([A1-7JQK])([DCSB])|([DCSB])([A1-7JQK])")


def meant_move(typed: str, view: View) -> Move:
    """A move's number in `view.legal`, from 1; or a card, with what it takes if it has a choice.

    Raises `InvalidError`, with what to type instead, unless that singles out a legal move.
    """
    text, legal = _FILLER.sub("", typed.upper().translate(_PIPS)), view.legal
    if not text and len(legal) == 1:
        return legal[0]
    numbered = {str(number): move for number, move in enumerate(legal, 1)}
    if text in numbered:
        return numbered[text]
    if not text or _CARD.sub("", text):
        numbers = "1" if len(legal) == 1 else f"a number from 1 to {len(legal)}"
        raise InvalidError(f"Type {numbers}, a card such as {legal[0].card}, help or quit.")

    played, *named = map(_card, _CARD.finditer(text))
    taken = cards(set(named))
    meant = {
        n: move for n, move in numbered.items() if move.card is played and taken <= move.captured
    }
    if len(meant) == 1:
        return meant.popitem()[1]
    if meant:
        choices = ", ".join(f"{n} for {move.captured}" for n, move in meant.items())
        raise InvalidError(f"{played} has a choice of captures. Type {choices}.")
    raise InvalidError(broken_rule(played, taken or None, view.hand, view.table, view.rules) + ".")


def _card(found: re.Match[str]) -> Card:
    rank, suit = found[1] or found[4], found[2] or found[3]
    return card(rank.replace("1", "A") + suit)
