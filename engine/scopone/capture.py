"""Which moves a hand has on a table."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final, TypeAlias

from scopone.deck import DECK, Card, Cards, unpack
from scopone.move import Move
from scopone.rules import Rules
from scopone.sums import BELOW, OF_VALUE, best_sums, every_sum

LOWEST_FIGURE: Final = 8

_DISCARDS: Final = tuple((Move(card),) for card in DECK)

# Memory is bounded twice: in entries, and in the size of each, as only a crowded table has a long
# list of captures. That is rare in play, because a value that is on the table gets taken.
_REMEMBERED: Final = 1 << 11
_CROWDED: Final = 10
_Known: TypeAlias = list[dict[int, tuple[Move, ...]]]
_KNOWN: Final[tuple[_Known, _Known]] = ([{} for _ in DECK], [{} for _ in DECK])
"""By `take_all`, then by card, then by the part of the table that the card could take."""


def _cards_by_bits(ranks: Sequence[int]) -> list[int]:
    """For each 10-bit number, the cards of the ranks that its bits stand for."""
    sets = [0]
    for rank in ranks:
        sets += [bits | rank for bits in sets]
    return sets


def _values_by_bits(run: Sequence[Card]) -> list[tuple[int, ...]]:
    """The values in every subset of `run`, indexed by its bit mask."""
    subsets: list[tuple[int, ...]] = [()]
    for card in run:
        subsets += [(*subset, card.value) for subset in subsets]
    return subsets


def _totals_by_bits(run: Sequence[Card]) -> list[int]:
    """Likewise, what the cards of every subset can add up to, as in `legal_moves`."""
    subsets = [1 << 10]
    for card in run:
        subsets += [totals | totals >> card.value for totals in subsets]
    return subsets


_LOW_TOTALS: Final = _totals_by_bits(DECK[:12])
_MIDDLE_VALUES: Final = _values_by_bits(DECK[12:24])
_HIGH_VALUES: Final = _values_by_bits(DECK[24:36])
_COUNTING_UP: Final = _cards_by_bits(OF_VALUE[1:])
_COUNTING_DOWN: Final = _cards_by_bits(OF_VALUE[:0:-1])
_NO_FIGURES: Final = BELOW[LOWEST_FIGURE]
_FIRSTS: Final = sum(rank & -rank for rank in OF_VALUE)
"""The first card of each rank."""


def legal_moves(hand: Cards, table: Cards, rules: Rules) -> tuple[Move, ...]:
    """Every legal move: by card, then by how many cards it captures, then by which."""
    held, lying = hand.bits, table.bits
    if held & lying:
        raise ValueError(f"{hand & table} can't be both in the hand and on the table")
    # Bit `10 - t` is on when some of the table adds up to `t`.
    totals = _LOW_TOTALS[lying & 0xFFF] | (lying >> 36 > 0)
    for value in _MIDDLE_VALUES[lying >> 12 & 0xFFF] + _HIGH_VALUES[lying >> 24 & 0xFFF]:
        totals |= totals >> value
    summing = _COUNTING_DOWN[totals & 1023]
    if rules.figure_sums:
        capturing = held & summing
    else:
        summing &= _NO_FIGURES
        pairs = lying | lying >> 1
        capturing = held & (summing | ((pairs | pairs >> 2) & _FIRSTS) * 15)

    take_all = rules.take_all
    known = _KNOWN[take_all]
    moves: tuple[Move, ...] = ()
    for card in unpack(capturing if capturing and rules.must_capture else held):
        if not capturing & card.bit:
            moves += _DISCARDS[card.index]
            continue
        reach = lying & OF_VALUE[card.value]
        if summing & card.bit and (take_all or not reach):
            # Only cards that the rest of the table can make up to this one. Many tables share them.
            reach = lying & _COUNTING_UP[totals >> 11 - card.value]
        moves += known[card.index].get(reach) or _look_up(card, reach, take_all)
    return moves


def sweepers(table: Cards, rules: Rules) -> Cards:
    """The cards, wherever they are now, that could take this whole table in one move."""
    lying = table.bits
    values = [card.value for card in unpack(lying)]
    if not values:
        return table
    total, found = sum(values), 0
    for value in range(values[-1], 11):
        # Cards of one value capture alike, so any one that is off the table can stand for all.
        if total % value == 0 and (free := OF_VALUE[value] & ~lying):
            *_, largest = legal_moves(Cards(free & -free), table, rules)
            if largest.captured.bits == lying:
                found |= free
    return Cards(found)


def _look_up(card: Card, reach: int, take_all: bool) -> tuple[Move, ...]:
    if reach.bit_count() > _CROWDED:
        return tuple(Move(card, taken) for taken in _search(card.value, reach, take_all))
    known = _KNOWN[take_all][card.index]
    if len(known) >= _REMEMBERED:
        known.clear()
    known[reach] = tuple([Move(card, taken) for taken in _recall(card.value, reach, take_all)])
    return known[reach]


def _search(value: int, reach: int, take_all: bool) -> list[Cards]:
    same = reach & OF_VALUE[value]
    if take_all:
        return [Cards(same | best_sums(value, reach))]
    if same:
        return [Cards(each.bit) for each in unpack(same)]
    return [Cards(taken) for taken in every_sum(value, reach)]


# The four cards of a value share one search.
_recall: Final = lru_cache(16 * _REMEMBERED)(_search)
