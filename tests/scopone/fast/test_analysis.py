"""Sampling, playouts and search from a view."""

import itertools
import tracemalloc
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from scipy.special import chdtrc

from scopone import RULE_SETS, Clock, Deal, IllegalMoveError, Rules, cards, fast, play_deal
from scopone.bots import greedy, search

AUTOMATIC, TRADITIONAL = Rules(), Rules.named("traditional")


def with_plays_left(left, seed=0, rules=TRADITIONAL):
    rng, deal = Random(seed), Deal.shuffled(seed, seed % 4, rules)
    for _ in range(4 * rules.hand_size - left):
        deal = deal.after(rng.choice(deal.legal))
    return deal


def could_have_happened(view, hands):
    """Whether the plain engine accepts the view's plays from the start that these hands imply."""
    hands, table = list(hands), view.table
    for seat, card, captured, _ in reversed(view.plays):
        hands[seat] |= cards([card])
        table = table | captured if captured else table - cards([card])
    deal = Deal.dealt(hands, table, view.dealer, view.rules)
    try:
        for play in view.plays:
            deal = deal.after(play.move)
    except IllegalMoveError:
        return False
    return True


def every_split(view):
    others = [seat for seat in range(4) if seat != view.seat]
    for one in map(cards, itertools.combinations(view.unseen, view.hand_sizes[others[0]])):
        rest = view.unseen - one
        for two in map(cards, itertools.combinations(rest, view.hand_sizes[others[1]])):
            hands = [one, two, rest - two]
            hands.insert(view.seat, view.hand)
            yield tuple(hands)


@pytest.mark.parametrize("rules", [AUTOMATIC, TRADITIONAL], ids=str)
def test_samples_are_even_over_exactly_the_deals_that_could_have_happened(rules):
    ruled_out = 0
    for seed in range(8):
        view = with_plays_left(8, seed, rules).view(seed * 3 % 4 if seed < 4 else 1)
        splits = list(every_split(view))
        possible = {hands for hands in splits if could_have_happened(view, hands)}
        ruled_out += len(splits) - len(possible)
        deals = fast.sample_deals(view, 20 * len(possible), Random(seed))
        drawn = Counter(deal.hands for deal in deals)
        assert drawn.keys() == possible
        chi_square = sum((times - 20) ** 2 / 20 for times in drawn.values())
        assert len(drawn) == 1 or chdtrc(len(drawn) - 1, chi_square) > 0.001
    assert (ruled_out > 0) == rules.must_capture


@pytest.mark.parametrize("rules", [*RULE_SETS.values(), Rules(False, True, True, 10)], ids=str)
def test_every_view_of_a_deal_can_be_sampled(rules):
    for left in range(4 * rules.hand_size + 1):
        deal = with_plays_left(left, left, rules)
        for view in map(deal.view, range(4)):
            assert all(map(lambda h, p: h <= p, deal.hands, fast.possible_cards(view)))
            (sample,) = fast.sample_deals(view, rng=Random(left))
            assert sample.view(view.seat) == view
            assert could_have_happened(view, sample.hands)


def test_estimates_are_exact_once_nothing_is_hidden_or_left_to_choose():
    for seed in range(10):
        deal = with_plays_left(2, seed)
        view, exact = deal.view(deal.turn), fast.solve(deal)
        assert fast.playouts(view, 3) == fast.endgame(view, 3) == exact
        assert {each.move: each.margin for each in fast.search(view, 50).estimates} == exact


def test_an_endgame_is_the_mean_of_its_samples_solutions():
    view = with_plays_left(12).view(0)
    solved = [fast.solve(deal) for deal in fast.sample_deals(view, 8, Random(1))]
    means = {move: sum(each[move] for each in solved) / 8 for move in view.legal}
    assert fast.endgame(view, 8, Random(1)) == means


def test_a_search_repeats_from_its_generator_with_or_without_a_time_limit():
    view = with_plays_left(36).view(0)
    found = fast.search(view, 1234, Random(1))
    assert found.iterations == 1234
    assert {estimate.move for estimate in found.estimates} == set(view.legal)
    assert found == fast.search(view, 1234, Random(1), time_ms=1e9)
    assert found != fast.search(view, 1234, Random(2))


def test_a_search_by_time_alone_goes_on_until_its_time_is_up():
    view, ticks = with_plays_left(36).view(0), itertools.count()
    found = fast.search(view, None, Random(1), time_ms=60_000, timer=lambda: next(ticks))
    assert found == fast.search(view, 6000, Random(1))


@pytest.mark.parametrize("iterations", [None, 10_000_000])
def test_memory_follows_the_work_done_and_not_the_work_allowed(iterations):
    view = with_plays_left(36).view(0)
    fast.warm_up()
    tracemalloc.start()
    fast.search(view, iterations, time_ms=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


def test_a_tree_that_doubles_gives_what_one_large_table_gives(monkeypatch):
    view = with_plays_left(36).view(0)
    roomy = fast.search(view, 20_000, Random(1))
    monkeypatch.setattr("scopone.fast.ismcts._FIRST_ROOM", 1000)
    assert fast.search(view, 20_000, Random(1)) == roomy


def test_the_house_bot_stops_within_its_clock_and_leaves_the_bank_alone():
    view = with_plays_left(36).view(0, Clock(move_ms=10, bank_ms=5000))
    milliseconds = itertools.count()
    assert search.play(view, Random(1), timer=lambda: next(milliseconds) / 1000) in view.legal
    assert 2 < next(milliseconds) < 10


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=str)
def test_the_house_bot_outscores_greedy(rules):
    player, lead = search.player(Random(1), iterations=500), 0
    for seed, side in itertools.product(range(25), (0, 1)):
        players = [player if seat % 2 == side else greedy.play for seat in range(4)]
        points = play_deal(players, Deal.shuffled(seed, 0, rules)).points
        lead += points[side] - points[1 - side]
    assert lead > 0


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda deal: fast.search(deal.view(1)), "seat 1 has no move"),
        (lambda deal: fast.search(deal), "takes a View"),
        (lambda deal: fast.search(deal.view(0), 0), "iterations must be a whole number"),
        (lambda deal: fast.search(deal.view(0), rng=1), "random.Random"),
        (lambda deal: fast.search(deal.view(0), time_ms=-1), "time_ms must be"),
        (lambda deal: fast.search(deal.view(0), None), "needs a time_ms"),
        (lambda deal: fast.playouts(deal.view(0), epsilon=2), "from 0 to 1"),
        (lambda deal: fast.endgame(deal.view(0)), "at most 24 plays left"),
        (lambda deal: fast.solve(deal.view(0)), "use endgame"),
        (lambda deal: fast.sample_deals(replace(deal.view(0), table=cards())), "no deal fits"),
    ],
)
def test_a_bad_argument_is_named(call, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        call(with_plays_left(36))
