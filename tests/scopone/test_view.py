"""A view shows all that its seat may know, and nothing else."""

import copy
import pickle
from dataclasses import fields
from functools import cached_property
from random import Random

import pytest

from scopone import RULE_SETS, Clock, Deal, Rules, View, cards

each_rule_set = pytest.mark.parametrize("rules", RULE_SETS.values(), ids=str)


def positions(rules):
    """Every position of a few random deals, the finished ones included."""
    rng = Random(3)
    for number in range(4):
        deal = Deal.shuffled(5, number, rules, (4, 7))
        yield deal
        while deal.legal:
            deal = deal.after(rng.choice(deal.legal))
            yield deal


@each_rule_set
def test_what_a_view_works_out_agrees_with_the_deal(rules):
    for deal in positions(rules):
        takers = [None, *(play.seat for play in deal.plays if play.captured)]
        for seat in range(4):
            view = deal.view(seat)
            others = [each for hand in deal.hands for each in hand - deal.hands[seat]]
            assert (view.piles, view.scope, view.unseen) == (deal.piles, deal.scope, cards(others))
            assert view.hand_sizes == tuple(map(len, deal.hands))
            assert view.plays_left == sum(view.hand_sizes)
            assert view.last_capturer == takers[-1]
            assert view.legal == (deal.legal if seat == deal.turn else ())
            assert (view.side, view.partner) == [(0, 2), (1, 3), (0, 0), (1, 1)][seat]
            assert Deal.imagined(view, deal.hands) == deal
            for move in view.legal:
                after = deal.after(move)
                assert view.table_after(move) == after.table
                assert view.is_scopa(move) == after.plays[-1].scopa


@each_rule_set
def test_shuffling_the_unseen_cards_changes_nothing_that_a_view_holds(rules):
    rng = Random(4)
    for deal in positions(rules):
        view = deal.view(rng.randrange(4))
        unseen = rng.sample(list(view.unseen), len(view.unseen))
        hands = [
            view.hand if seat == view.seat else cards(unseen.pop() for _ in range(size))
            for seat, size in enumerate(view.hand_sizes)
        ]
        other = Deal.imagined(view, hands).view(view.seat)
        assert repr(vars(other)) == repr(vars(deal.view(view.seat)))


def test_imagined_hands_must_fit_the_view():
    deal = Deal.shuffled(1, 0, Rules())
    first, second, third, fourth = deal.hands
    with pytest.raises(ValueError, match="seat 0 holds"):
        Deal.imagined(deal.view(0), [second, first, third, fourth])
    with pytest.raises(ValueError, match="two places"):
        Deal.imagined(deal.view(0), [first, second, second, fourth])


@pytest.mark.parametrize("seat", [-1, 4, None])
def test_only_the_four_seats_have_views(seat):
    with pytest.raises(ValueError, match="seats are 0 to 3"):
        Deal.shuffled(1, 0, Rules()).view(seat)


def test_a_lazy_subclass_stands_in_for_a_plain_view():
    plain = Deal.shuffled(1, 0, Rules()).view(0, Clock(1000, 5000))
    lazy_fields = {
        field.name: cached_property(lambda self, name=field.name: getattr(plain, name))
        for field in fields(View)
    }
    lazy = type("Lazy", (View,), {"__init__": lambda self: None, **lazy_fields})()

    assert (lazy, hash(lazy), repr(lazy)) == (plain, hash(plain), repr(plain))
    assert lazy.unseen == plain.unseen
    for twin in (pickle.loads(pickle.dumps(lazy)), copy.copy(lazy)):
        assert (type(twin), twin) == (View, plain)
