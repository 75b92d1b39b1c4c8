"""The three hands that a seat can't see: what they may hold, and uniform sampling of them."""

from typing import NamedTuple

import numpy as np

from scopone.deck import Cards
from scopone.fast.bits import Integers
from scopone.fast.captures import capturers
from scopone.fast.chance import Luck, random_bits
from scopone.fast.compiling import kernel
from scopone.fast.position import Position, position_of
from scopone.view import View


class Hidden(NamedTuple):
    """All that a view says, with the deals that fit it numbered from 0 to `total - 1`."""

    known: Position
    seat: int
    unseen: int
    sizes: tuple[int, int]
    """How many cards the next seat and the partner hold."""
    total: int
    ways: Integers
    """With `n` unseen cards left to place, `a` of them for the next seat and `b` for the partner,
    `ways[n, 0, a, b]` deals give the first to the next seat, and `ways[n, 1, a, b]` to either."""


def possible_cards(view: View) -> tuple[Cards, ...]:
    """By seat, the cards that no play has shown it to lack.

    Under `must_capture`, a seat that laid a card down held nothing that could capture.
    """
    possible = [view.unseen.bits] * 4
    if view.rules.must_capture:
        table = view.table.bits
        for seat, card, captured, _ in reversed(view.plays):
            table ^= captured.bits or card.bit
            if not captured:
                possible[seat] &= ~capturers(table, view.rules.figure_sums)
    possible[view.seat] = view.hand.bits
    return tuple(map(Cards, possible))


def hidden_of(view: View) -> Hidden:
    """Counts the deals that fit `view`, so that drawing one needs no retries."""
    others = [(view.seat + step) % 4 for step in (1, 2, 3)]
    possible = possible_cards(view)
    following, partner, previous = (possible[seat].bits for seat in others)
    a, b, c = (view.hand_sizes[seat] for seat in others)

    unseen = list(view.unseen)
    ways = np.zeros((len(unseen) + 1, 2, a + 1, b + 1), np.int64)
    deals = np.zeros((a + 1, b + 1), np.int64)
    deals[0, 0] = 1
    for card, (to_next, to_either) in zip(reversed(unseen), ways[1:], strict=True):
        if card.bit & following:
            to_next[1:] = to_either[1:] = deals[:-1]
        if card.bit & partner:
            to_either[:, 1:] += deals[:, :-1]
        deals = to_either + deals if card.bit & previous else to_either
    if len(unseen) != a + b + c or not deals[a, b]:
        raise ValueError("no deal fits this view: its hand, table and plays contradict the rules")
    return Hidden(position_of(view), view.seat, view.unseen.bits, (a, b), int(deals[a, b]), ways)


@kernel
def deal_hidden(hidden: Hidden, luck: Luck) -> Position:
    """One of the positions that fit the view, each with the same chance."""
    number = random_bits(luck) % hidden.total
    a, b = hidden.sizes
    left, following, partner = hidden.unseen, 0, 0
    for n in range(len(hidden.ways) - 1, 0, -1):
        card = left & -left
        left ^= card
        to_next, to_either = hidden.ways[n, 0, a, b], hidden.ways[n, 1, a, b]
        # Arithmetic in place of branches, which the CPU would often mispredict.
        is_next, is_previous = number < to_next, number >= to_either
        is_partner = 1 - is_next - is_previous
        number -= to_next * is_partner + to_either * is_previous
        following |= card * is_next
        partner |= card * is_partner
        a -= is_next
        b -= is_partner

    known, seat = hidden.known, hidden.seat
    hands = (known.hands[seat], following, partner, hidden.unseen ^ following ^ partner)
    return Position(
        (hands[-seat & 3], hands[1 - seat & 3], hands[2 - seat & 3], hands[3 - seat & 3]),
        known.table,
        known.piles,
        known.scope,
        known.turn,
        known.last_side,
        known.take_all,
        known.figure_sums,
        known.must_capture,
    )
