"""The engine against the brute-force rules, for every combination of switches."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scopone import ALL_CARDS, DECK, Deal, Rules, cards, legal_moves, sweepers
from tests.scopone import brute_force

BOTH = (True, False)
SWITCHES = [Rules(*switches) for switches in product(BOTH, BOTH, BOTH)]
SWITCHES_AND_HANDS = [Rules(*switches) for switches in product(BOTH, BOTH, BOTH, (9, 10))]


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def names(some_cards):
    return [str(each) for each in some_cards]


def spelled(moves):
    return [(str(move.card), names(move.captured)) for move in moves]


def tables(most):
    """Low cards make the most sums and ties, so many tables hold nothing else."""
    return st.builds(
        lambda pool, size, rng: cards(rng.sample(DECK[:pool], size)),
        st.sampled_from([12, 16, 24, 40]),
        st.integers(0, most),
        st.randoms(use_true_random=True),
    )


@pytest.mark.parametrize("rules", SWITCHES, ids=str)
@seeded(60)
@given(table=tables(11), data=st.data())
def test_legal_moves_are_those_of_brute_force(rules, table, data):
    hand = cards(data.draw(st.sets(st.sampled_from(list(ALL_CARDS - table)), max_size=5)))
    expected = brute_force.legal(names(hand), names(table), rules)
    assert spelled(legal_moves(hand, table, rules)) == expected


@pytest.mark.parametrize("rules", [rules for rules in SWITCHES if rules.must_capture], ids=str)
@seeded(60)
@given(table=tables(5))
def test_sweepers_are_the_cards_that_can_take_the_whole_table(rules, table):
    lying = names(table)
    expected = [
        each
        for each in names(ALL_CARDS - table)
        if lying in brute_force.captures(each, lying, rules)
    ]
    assert names(sweepers(table, rules)) == expected


@pytest.mark.parametrize("rules", SWITCHES_AND_HANDS, ids=str)
@seeded(8)
@given(seed=st.integers(0, 2**64), number=st.integers(0, 7), rng=st.randoms(use_true_random=True))
def test_a_whole_deal_runs_and_scores_as_brute_force_does(rules, seed, number, rng):
    deal = Deal.shuffled(seed, number, rules)
    game = brute_force.Game(list(map(names, deal.hands)), names(deal.table), deal.dealer, rules)
    while any(game.hands):
        assert (deal.turn, spelled(deal.legal)) == (game.turn, game.legal())
        move = rng.choice(deal.legal)
        deal = deal.after(move)
        game.play(str(move.card), names(move.captured))
        assert names(deal.table) == brute_force.in_order(game.table)
        assert deal.piles == tuple(map(cards, game.piles))
    assert (deal.turn, deal.legal) == (None, ())
    assert deal.piles[0] | deal.piles[1] == ALL_CARDS
    assert deal.tally == (game.tally(0), game.tally(1))
