from random import Random

import numpy as np
import pytest

from arena_core.ratings.posterior import Placing, Posterior, chance_of_top, placings, rated_boards
from arena_core.ratings.results import BoardResults
from arena_core.referee.totals import PairingResult, PairingTotals
from tests.arena_core.ratings.leagues import league


def placed(boards, bots, draws=2000):
    return placings(bots, Posterior.of(boards, bots).sample(np.random.default_rng(0), draws))


@pytest.mark.parametrize(("spread", "relation"), [(100, 0), (15, 0), (100, -0.4), (60, 0.8)])
def test_chances_and_ranges_hold_as_often_as_they_say(spread, relation):
    random, stated, right, covered = Random(1), [], [], []
    for _ in range(150):
        truth, boards = league(random, 12, rounds=4, boards=5, spread=spread, relation=relation)
        order = sorted(truth, key=truth.get, reverse=True)
        found = placed(boards, list(truth), 400)
        favourite = max(found, key=lambda bot: found[bot].chance_best)
        stated.append(found[favourite].chance_best)
        right.append(favourite == order[0])
        covered += [found[b].rank_low <= n <= found[b].rank_high for n, b in enumerate(order, 1)]
    assert np.mean(stated) == pytest.approx(np.mean(right), abs=0.12)
    assert 0.87 < np.mean(covered) < 0.98


def test_copies_that_split_every_board_share_first_place():
    boards = [BoardResults("a", "b", 1, 1, 500)]
    boards += [BoardResults("a", "c", 2, 0, 40), BoardResults("a", "c", 1, 1, 10)]
    boards += [BoardResults("b", "c", 2, 0, 30), BoardResults("b", "c", 1, 1, 20)]
    found = placed(boards, ["a", "b", "c"])
    assert 0.3 < found["b"].chance_best <= found["a"].chance_best < 0.7
    assert [(each.rank_low, each.rank_high) for each in found.values()] == [(1, 2), (1, 2), (3, 3)]


def test_copies_do_not_make_the_others_look_more_certain():
    boards = [BoardResults("a", "b", *end, n) for *end, n in [(2, 0, 30), (1, 1, 50), (0, 2, 20)]]
    copies = [BoardResults("c", "d", 1, 1, 5000)]
    alone, beside = (placed(each, ["a", "b"])["a"] for each in (boards, boards + copies))
    assert beside.chance_best <= alone.chance_best + 0.02


def test_an_entrant_without_a_result_could_be_anywhere():
    boards = [BoardResults("a", "b", 2, 0, 30), BoardResults("a", "b", 1, 1, 10)]
    found = placed(boards, ["new", "a", "b"])["new"]
    assert (found.rank_low, found.rank_high) == (1, 3)


def test_fields_with_no_results_or_nobody_to_compare():
    assert placed([], []) == {}
    assert placed([], ["a"]) == {"a": Placing(1.0, 1, 1)}
    assert placed([], ["a", "b"]) == dict.fromkeys("ab", Placing(0.5, 1, 2))


def test_a_bot_left_out_takes_no_place_but_its_boards_count():
    boards = [BoardResults("a", "out", 1, 1, 50), BoardResults("b", "out", 0, 2, 50)]
    assert placed(boards, ["a", "b"])["a"].chance_best > 0.99


def test_the_chance_of_a_top_in_order_and_in_any_order():
    draws = np.array([[3.0, 2, 1], [2, 3, 1], [3, 1, 2], [3, 2, 1]])
    assert chance_of_top("abc", draws, "a") == 0.75
    assert chance_of_top("abc", draws, "ab") == 0.5
    assert chance_of_top("abc", draws, "ab", in_order=False) == 0.75
    assert chance_of_top("abc", draws, "abc", in_order=False) == 1


def test_byes_and_unplayed_forfeits_are_no_evidence():
    played = PairingTotals(matches=8, split=1, first_wins=4, second_wins=3, first_sweeps=1)
    played += PairingTotals(second_sweeps=1)
    forfeited = PairingTotals(matches=2, first_wins=2, first_sweeps=1, second_absent=2)
    results = [("a", "b", played), ("a", "c", forfeited), ("b", None, PairingTotals())]
    assert rated_boards(PairingResult(*each) for each in results) == [
        BoardResults("a", "b", *ending, 1) for ending in [(2, 0), (0, 2), (1, 1), (1, 0)]
    ]
