"""That the estimate is honest and useful: small, seeded versions of benchmarks/review.py."""

import statistics

import numpy as np
import pytest

from arena_cli.replay import move_review
from arena_cli.replay.move_review import review_move
from benchmarks import review as benchmark
from scopone import ALL_CARDS, Deal, Rules, card, cards
from scopone.bots import search
from scopone.fast import outcomes

AUTOMATIC, TRADITIONAL = benchmark.RULES


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr(move_review, "_PLAYOUTS", 0)
    monkeypatch.setattr(move_review, "_SOLUTIONS", 0)
    monkeypatch.setattr(move_review, "_LEAST_SAMPLES", 200)


def test_random_loses_more_than_greedy_and_greedy_more_than_search(monkeypatch):
    monkeypatch.setitem(search.player.__kwdefaults__, "iterations", 1000)
    random, middle, best = (
        statistics.mean(review.loss for deal in deals for review in deal)
        for deals in benchmark.house_reviews(AUTOMATIC, 8).values()
    )
    assert random > middle > best


def test_nine_in_ten_planted_blunders_are_found(monkeypatch):
    monkeypatch.setattr(benchmark, "_JUDGE_ITERATIONS", 2000)
    monkeypatch.setattr(benchmark, "_BOT_ITERATIONS", 1000)
    found = benchmark.blunders_found(benchmark.judged_bad, AUTOMATIC, 10)
    assert len(found) >= 20
    assert statistics.mean(found) >= 0.9


def test_replacing_the_marked_moves_wins_more():
    shares = benchmark.corrected_wins(lambda view: view.legal[0], Rules(target=6), 6)
    assert statistics.mean(shares) - benchmark.half_width(shares) > 0.5


def test_noise_among_equal_moves_is_not_counted_as_loss(monkeypatch):
    noise = np.random.default_rng(0)
    monkeypatch.setattr(
        outcomes,
        "playout_items",
        lambda view, samples, rng: noise.integers(-2, 3, (samples, len(view.legal), 6)),
    )
    view = Deal.shuffled(0, 0, TRADITIONAL).view(0)
    reviews = [review_move(view, view.legal[0]) for _ in range(400)]
    # Measured on the samples that picked the best move, the mean would be about 0.35.
    assert abs(statistics.mean(review.loss for review in reviews)) < 0.06
    assert 0.92 < statistics.mean(abs(review.loss) <= review.error for review in reviews) < 0.99


def test_the_kinds_add_up_to_the_gap_between_the_two_moves():
    for view, move in benchmark.decisions([lambda view: view.legal[0]] * 4, TRADITIONAL, 0):
        review = review_move(view, move)
        assert review.loss == pytest.approx(sum(review.kinds.values()))
        assert review.loss == pytest.approx(review.worth[review.best] - review.worth[move])
        assert (review.kind == "endgame") == (view.plays_left <= 12)


@pytest.mark.parametrize(
    ("hand", "table", "played", "kind"),
    [
        ("7C AS AB 2S 2B 3S 3B 4S 4B", "7D KS KB QS", "AS", "settebello"),
        ("KC AS AB 2S 2B 3S 3B 4S 4B", "AC 2C 3C 4C", "AS", "scopa chances"),
        ("KC AS AB 2S 2B 3S 3B 4S 4B", "KS AC 2C 2D", "KC", "scopa conceded"),
    ],
)
def test_a_mistake_is_named_for_what_it_costs_most(hand, table, played, kind):
    hand, table = cards(hand), cards(table)
    rest = list(ALL_CARDS - hand - table)
    hands = [hand, *(cards(rest[at::3]) for at in range(3))]
    deal = Deal.dealt(hands, table, 3, TRADITIONAL)
    review = review_move(deal.view(0), deal.resolve(card(played)))
    assert (review.is_mistake, review.kind) == (True, kind)
