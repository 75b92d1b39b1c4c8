"""The 40 cards, and sets of them.

A card's index is its place in deck order, and a set is an integer with that bit on for each card.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import total_ordering
from typing import Final

RANKS: Final = "A234567JQK"
SUITS: Final = "DCSB"


@total_ordering
@dataclass(frozen=True, slots=True, init=False, repr=False, eq=False)
class Card:
    """One of the 40 cards. Each exists once, so equal cards are the same object."""

    index: int
    bit: int
    rank: str
    suit: str
    value: int

    def __new__(cls, index: int) -> Card:
        if not isinstance(index, int) or not 0 <= index < len(DECK):
            raise ValueError(f"a card's index is 0 to 39, not {index!r}; for text, use card('7D')")
        return DECK[index]

    def __lt__(self, other: Card) -> bool:
        return self.index < other.index if isinstance(other, Card) else NotImplemented

    def __hash__(self) -> int:
        # Not the address, so that a set of cards iterates in the same order on every run.
        return self.index

    def __reduce__(self) -> tuple[type[Card], tuple[int]]:
        return Card, (self.index,)

    def __str__(self) -> str:
        return self.rank + self.suit

    def __repr__(self) -> str:
        return f"card('{self}')"


def _new_card(index: int) -> Card:
    rank, suit = divmod(index, len(SUITS))
    minted = object.__new__(Card)
    object.__setattr__(minted, "index", index)
    object.__setattr__(minted, "bit", 1 << index)
    object.__setattr__(minted, "rank", RANKS[rank])
    object.__setattr__(minted, "suit", SUITS[suit])
    object.__setattr__(minted, "value", rank + 1)
    return minted


DECK: Final[tuple[Card, ...]] = tuple(_new_card(index) for index in range(40))
_BY_NAME: Final = {str(each): each for each in DECK}


def card(text: str) -> Card:
    """The card written as rank then suit, in any letter case: `card("7D")`."""
    found = _BY_NAME.get(text.strip().upper()) if isinstance(text, str) else None
    if found is None:
        raise ValueError(
            f"{text!r} is not a card: write a rank ({' '.join(RANKS)}) "
            f"and then a suit ({' '.join(SUITS)}), as in 7D"
        )
    return found


def _subsets(run: tuple[Card, ...]) -> list[tuple[Card, ...]]:
    """Every subset of `run`, indexed by its bit mask."""
    subsets: list[tuple[Card, ...]] = [()]
    for each in run:
        subsets += [(*subset, each) for subset in subsets]
    return subsets


_FIRST, _SECOND, _THIRD, _FOURTH = (_subsets(DECK[start : start + 10]) for start in (0, 10, 20, 30))


def unpack(bits: int) -> tuple[Card, ...]:
    """The cards of a bit set in deck order, looked up ten bits at a time."""
    return (
        _FIRST[bits & 1023]
        + _SECOND[bits >> 10 & 1023]
        + _THIRD[bits >> 20 & 1023]
        + _FOURTH[bits >> 30]
    )


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Cards:
    """An immutable set of cards, which iterates in deck order."""

    bits: int

    def __init__(self, bits: int = 0) -> None:
        if not isinstance(bits, int) or bits >> 40:
            raise ValueError(f"Cards takes a 40-bit set, not {bits!r}; try cards('3S 7D')")
        set_bits(self, bits)

    def __iter__(self) -> Iterator[Card]:
        return iter(unpack(self.bits))

    def __len__(self) -> int:
        return self.bits.bit_count()

    def __bool__(self) -> bool:
        return self.bits != 0

    def __contains__(self, item: Card) -> bool:
        if not isinstance(item, Card):
            # Answering False to `"7D" in hand` would hide the mistake from a bot's author.
            raise TypeError(f"{item!r} is not a Card; for text, use card('7D')")
        return self.bits & item.bit != 0

    def __or__(self, other: Cards) -> Cards:
        return Cards(self.bits | other.bits) if isinstance(other, Cards) else NotImplemented

    def __and__(self, other: Cards) -> Cards:
        return Cards(self.bits & other.bits) if isinstance(other, Cards) else NotImplemented

    def __sub__(self, other: Cards) -> Cards:
        return Cards(self.bits & ~other.bits) if isinstance(other, Cards) else NotImplemented

    def __le__(self, other: Cards) -> bool:
        return not self.bits & ~other.bits if isinstance(other, Cards) else NotImplemented

    def __reduce__(self) -> tuple[type[Cards], tuple[int]]:
        return Cards, (self.bits,)

    def __str__(self) -> str:
        return " ".join(map(str, self))

    def __repr__(self) -> str:
        return f"cards('{self}')"


# The slot's own setter gets past `frozen` at half the cost of `object.__setattr__`.
set_bits: Final = vars(Cards)["bits"].__set__


def cards(source: str | Iterable[Card | str] = ()) -> Cards:
    """A set of cards, from text such as `"3S 7D"` or from any mix of cards and their names."""
    if isinstance(source, Cards):
        return source
    bits = 0
    for item in source.replace(",", " ").split() if isinstance(source, str) else source:
        each = item if isinstance(item, Card) else card(item)
        if bits & each.bit:
            raise ValueError(f"{each} is listed twice, and the deck has one of each card")
        bits |= each.bit
    return Cards(bits)


NO_CARDS: Final = Cards()
ALL_CARDS: Final = cards(DECK)
DENARI: Final = cards(each for each in DECK if each.suit == "D")
SETTEBELLO: Final = card("7D")
