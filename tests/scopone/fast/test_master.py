"""house/master: its inference, its rewards and its play."""

import itertools
from collections import Counter
from random import Random

import numpy as np
import pytest

from scopone import Clock, Deal, Rules, play_deal
from scopone.bots import master, search
from scopone.fast import possible_cards
from scopone.fast.kernels import new_luck, new_moves
from scopone.fast.master import choose
from scopone.fast.master.inference import belief_of, draw_deal, infer
from scopone.fast.master.policy import FEATURES, LEVELS, features, load_weights, new_signals
from scopone.fast.master.rewards import rewards_for
from scopone.fast.position import move_bits, position_of

EVERY_RULE_SET = [
    Rules(take_all=take_all, figure_sums=figure_sums, must_capture=must_capture, hand_size=size)
    for take_all, figure_sums, must_capture in itertools.product((False, True), repeat=3)
    for size in (9, 10)
]
TRADITIONAL = Rules.named("traditional")


def positions(rules, seed, play):
    deal = Deal.shuffled(seed, seed, rules)
    while deal.turn is not None:
        yield deal
        deal = deal.after(play(deal.view(deal.turn)))


def at_random(seed):
    rng = Random(seed)
    return lambda view: rng.choice(view.legal)


def drawn_hands(belief, factors, draws):
    luck, moves = new_luck(Random(1)), new_moves()
    for done in range(4):
        infer(belief, done, factors, luck, moves, np.empty(len(moves)))
    return [draw_deal(belief, luck).hands for _ in range(draws)]


@pytest.mark.parametrize("must_capture", [False, True])
def test_there_is_a_weight_for_every_level(must_capture):
    assert load_weights(must_capture).shape == (FEATURES, LEVELS)


def test_near_the_target_it_values_the_match_above_the_margin():
    rewards = rewards_for((10, 7), 11, False)
    assert rewards[1, 3] > rewards[0, 2] > rewards[0, 4]  # a win, a lead of one, and a loss
    assert rewards[1, 3] - rewards[0, 2] > rewards[4, 0] - rewards[1, 3]


@pytest.mark.compiles
@pytest.mark.parametrize("rules", EVERY_RULE_SET, ids=str)
def test_it_keeps_to_the_rules_and_to_its_tables_whatever_the_others_play(rules):
    factors = np.exp(load_weights(rules.must_capture))
    for deal in positions(rules, 3, at_random(3)):
        view = deal.view(deal.turn)
        assert choose(view, 20, Random(1)) in view.legal
        for move in view.legal:
            levels = features(position_of(deal), view.plays_left, new_signals(), move_bits(move))
            assert len(levels) == FEATURES
            assert all(0 <= level < LEVELS for level in levels)
        for hands in drawn_hands(belief_of(view), factors, 3):
            assert tuple(hand.bit_count() for hand in hands) == view.hand_sizes
            assert sum(hands) == (view.unseen | view.hand).bits
            assert not any(
                h & ~may.bits for h, may in zip(hands, possible_cards(view), strict=True)
            )


@pytest.mark.compiles
def test_with_no_plays_to_judge_every_deal_that_fits_is_as_likely():
    deal = list(positions(TRADITIONAL, 0, at_random(0)))[-4]
    belief = belief_of(deal.view(deal.turn))._replace(history=np.empty((0, 2), np.int64))
    counts = Counter(drawn_hands(belief, np.ones((FEATURES, LEVELS)), 6000))
    assert len(counts) == 6
    assert all(900 < count < 1100 for count in counts.values())


@pytest.mark.compiles
def test_inference_places_more_of_a_good_players_cards_than_chance_does():
    learned, flat = np.exp(load_weights(False) / 2), np.ones((FEATURES, LEVELS))
    player, right = master.player(Random(1), playouts=50), [0, 0]
    for seed in range(20):
        deal = next(itertools.islice(positions(TRADITIONAL, seed, player), 20, None))
        for number, factors in enumerate((learned, flat)):
            for hands in drawn_hands(belief_of(deal.view(deal.turn)), factors, 50):
                pairs = zip(hands, deal.hands, strict=True)
                right[number] += sum((drawn & held.bits).bit_count() for drawn, held in pairs)
    assert right[0] > 1.05 * right[1]


@pytest.mark.compiles
def test_it_stops_within_its_clock_and_leaves_the_bank_alone():
    view = Deal.shuffled(0, 0, TRADITIONAL).view(0, Clock(move_ms=100, bank_ms=5000))
    milliseconds = itertools.count()
    assert master.play(view, Random(1), timer=lambda: next(milliseconds) / 1000) in view.legal
    assert 45 < next(milliseconds) < 60


@pytest.mark.compiles
def test_it_outscores_house_search():
    ours, theirs = master.player(Random(1), playouts=100), search.player(Random(1), iterations=300)
    lead = 0
    for seed, side in itertools.product(range(15), (0, 1)):
        players = [ours if seat % 2 == side else theirs for seat in range(4)]
        points = play_deal(players, Deal.shuffled(seed, 0, TRADITIONAL)).points
        lead += points[side] - points[1 - side]
    assert lead > 0


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda deal: choose(deal.view(1), 10), "seat 1 has no move"),
        (lambda deal: choose(deal.view(0), 0), "playouts must be a whole number"),
        (lambda deal: choose(deal.view(0), 10, time_ms=-1), "time_ms must be"),
    ],
)
def test_a_bad_argument_is_named(call, complaint):
    with pytest.raises(ValueError, match=complaint):
        call(Deal.shuffled(0, 0, TRADITIONAL))
