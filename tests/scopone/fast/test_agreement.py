"""The kernels and the plain engine agree, under every combination of switches."""

from itertools import product
from random import Random

import pytest

import scopone
from scopone import DECK, Cards, Deal, Rules, cards, fast
from scopone.fast import kernels

EVERY_RULE_SET = [
    Rules(*switches) for switches in product((True, False), (True, False), (True, False), (9, 10))
]
MOVES = kernels.new_moves()


def compiled_moves(position):
    found = kernels.legal_moves(position, MOVES)
    return [kernels.move_of(bits, Cards(position.table)) for bits in MOVES[:found]]


def assert_same_moves(hand, table, rules):
    switches = rules.take_all, rules.figure_sums, rules.must_capture
    position = kernels.Position((hand.bits, 0, 0, 0), table.bits, (0, 0), (0, 0), 0, 0, *switches)
    found, expected = compiled_moves(position), scopone.legal_moves(hand, table, rules)
    assert (len(found), set(found)) == (len(expected), set(expected)), f"{hand} on {table}"


@pytest.mark.parametrize("rules", EVERY_RULE_SET, ids=str)
def test_random_deals_have_the_same_moves_positions_and_points(rules):
    rng = Random(1)
    for number in range(25):
        deal = Deal.shuffled(7, number, rules)
        position = kernels.position_of(deal)
        while deal.turn is not None:
            assert position == kernels.position_of(deal)
            assert sorted(compiled_moves(position), key=str) == sorted(deal.legal, key=str)
            move = rng.choice(deal.legal)
            deal, position = deal.after(move), kernels.after(position, kernels.move_bits(move))
        assert kernels.points(position) == kernels.points(kernels.position_of(deal)) == deal.points


@pytest.mark.parametrize("rules", EVERY_RULE_SET[::2], ids=str)
def test_tables_of_every_size_have_the_same_moves(rules):
    rng = Random(2)
    for size in [*range(37), *[4, 6, 8, 10] * 30]:
        # Low cards make the most sums, so the table is often drawn from those alone.
        table = cards(rng.sample(DECK[: rng.randint(max(size, 8), 40)], size))
        rest = list(scopone.ALL_CARDS - table)
        assert_same_moves(cards(rng.sample(rest, 3)), table, rules)


@pytest.mark.parametrize("take_all", [True, False])
def test_the_kings_have_the_same_moves_on_all_the_other_cards(take_all):
    kings = cards("KD KC KS KB")
    assert_same_moves(kings, scopone.ALL_CARDS - kings, Rules(take_all, figure_sums=True))


def test_lopsided_piles_score_the_same():
    rng = Random(3)
    for _ in range(1000):
        pile = cards(rng.sample(DECK, rng.randint(0, 40)))
        piles = pile, scopone.ALL_CARDS - pile
        bits = piles[0].bits, piles[1].bits
        position = kernels.Position((0, 0, 0, 0), 0, bits, (2, 1), 0, 0, True, True, True)
        assert kernels.points(position) == tuple(t.total for t in scopone.tally(piles, (2, 1)))


def minimax(deal, side):
    if deal.turn is None:
        return deal.points[side] - deal.points[1 - side]
    best = max if deal.turn % 2 == side else min
    return best(minimax(deal.after(move), side) for move in deal.legal)


@pytest.mark.parametrize("rules", EVERY_RULE_SET, ids=str)
def test_a_solved_endgame_matches_a_plain_minimax(rules):
    rng = Random(4)
    for number, left in enumerate((1, 6, 9, 10, 11)):
        deal = Deal.shuffled(8, number, rules)
        for _ in range(4 * rules.hand_size - left):
            deal = deal.after(rng.choice(deal.legal))
        exact = {move: minimax(deal.after(move), deal.turn % 2) for move in deal.legal}
        assert fast.solve(deal) == exact
