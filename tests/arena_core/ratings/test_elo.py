import math
import pickle
from random import Random

import pytest

from arena_core.ratings.elo import fit
from arena_core.ratings.results import BoardResults
from tests.arena_core.ratings.leagues import coverage, league


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("relation", [0.0, 1.0, -0.8], ids=["unrelated", "alike", "opposite"])
@pytest.mark.parametrize(
    "design",
    [
        {"rounds": 30, "boards": 1, "spread": 200},
        {"rounds": 8, "boards": 4, "spread": 100, "by_score": True},
        {"rounds": 8, "boards": 10, "spread": 300, "by_score": True},
    ],
    ids=["paired at random", "close field paired by score", "wide field paired by score"],
)
def test_intervals_cover_the_true_rating_95_times_in_100(design, relation):
    assert 0.92 <= coverage(1500, bots=60, relation=relation, **design) <= 0.98


def test_ten_wins_to_one_is_400_points():
    strong, weak = fit(
        [BoardResults("a", "b", 1, 0, 100_000), BoardResults("a", "b", 0, 1, 10_000)]
    )
    assert (strong.bot, strong.matches, weak.matches) == ("a", 110_000, 110_000)
    assert (strong.elo, weak.elo) == pytest.approx((1700, 1300), abs=0.1)


def test_ratings_balance_results_against_a_prior_of_sd_400():
    _, boards = league(Random(0), bots=10, rounds=4, boards=1, spread=400)
    elo = {rated.bot: rated.elo for rated in fit(boards)}
    surplus = dict.fromkeys(elo, 0.0)
    for row in boards:
        above = row.wins - 2 / (1 + 10 ** ((elo[row.second] - elo[row.first]) / 400))
        surplus[row.first] += above
        surplus[row.second] -= above
    for bot, wins in surplus.items():
        assert wins * math.log(10) / 400 == pytest.approx((elo[bot] - 1500) / 400**2, abs=1e-7)


def test_order_orientation_and_grouping_of_rows_make_no_difference():
    _, boards = league(Random(0), bots=12, rounds=20, boards=1, spread=200)
    doubled = [BoardResults(row.first, row.second, row.wins, row.losses, 2) for row in boards]
    mixed = boards + [
        BoardResults(row.second, row.first, row.losses, row.wins, 1) for row in boards
    ]
    Random(1).shuffle(mixed)
    assert fit(iter(mixed)) == fit(doubled)


def test_the_interval_follows_how_related_a_boards_matches_are():
    def even_record(decisive, split):
        results = [(2, 0, decisive), (0, 2, decisive), (1, 1, split)]
        return width(fit(BoardResults("a", "b", *result) for result in results)[0])

    # Half the gap between two even bots, from 4,000 independent matches.
    binomial = 2 * 1.96 * (400 / math.log(10)) / math.sqrt(4000 / 4) / 2
    assert even_record(500, 1000) == pytest.approx(binomial, rel=0.01)
    assert even_record(1000, 0) == pytest.approx(binomial * math.sqrt(2), rel=0.01)
    assert even_record(125, 1750) == pytest.approx(binomial / 2, rel=0.01)


@pytest.mark.parametrize("count", [1, 30, 1_000_000])
def test_a_bot_that_won_everything_has_a_finite_rating_and_a_wide_interval(count):
    winner, loser = fit([BoardResults("a", "b", 2, 0, count)])
    assert 1500 < winner.elo < 3000
    assert 150 < width(winner) < 800
    assert (winner.low > loser.high) == (count > 1)


def test_splitting_every_board_narrows_the_interval_but_never_to_nothing():
    rated = [fit([BoardResults("a", "b", 1, 1, count)])[0] for count in (1, 30, 1_000_000)]
    assert {(estimate.bot, estimate.elo) for estimate in rated} == {("a", 1500)}
    assert width(rated[0]) > width(rated[1]) > width(rated[2]) > 0
    assert width(rated[1]) > 20


def test_groups_that_never_met_are_rated_apart_with_the_largest_first():
    chain = [BoardResults("x", "y", 2, 0, 3), BoardResults("y", "z", 1, 1, 3)]
    together = fit([BoardResults("c", "d", 1, 0, 1), BoardResults("a", "b", 2, 0, 9), *chain])
    assert {e.bot: e.group for e in together} == dict(
        zip("xyzabcd", (0, 0, 0, 1, 1, 2, 2), strict=True)
    )
    assert [e.elo for e in together] == sorted((e.elo for e in together), reverse=True)
    for joint, alone in zip((e for e in together if e.group == 0), fit(chain), strict=True):
        assert (joint.low, joint.high) == pytest.approx((alone.low, alone.high), abs=1e-3)


def test_a_long_chain_of_lopsided_results_keeps_its_order():
    names = [f"bot{n:03}" for n in range(200)]
    rated = fit(BoardResults(names[n], names[n + 1], 2, 0, 100_000) for n in range(199))
    assert [estimate.bot for estimate in rated] == names
    assert all(0 < width(estimate) < math.inf for estimate in rated)


def test_rows_that_say_nothing_rate_nobody():
    assert fit([]) == []
    assert fit([BoardResults("a", "a", 2, 0, 5), BoardResults("a", "b", 1, 1, 0)]) == []


def test_arguments_and_results_pickle():
    boards = [BoardResults("a", "b", 2, 0, 3)]
    assert pickle.loads(pickle.dumps(fit(pickle.loads(pickle.dumps(boards))))) == fit(boards)


@pytest.mark.parametrize(
    ("result", "cause"),
    [((0, 0, 1), "0–0"), ((2, 1, 1), "2–1"), ((3, -1, 1), "3–-1"), ((1, 1, -2), "-2 boards")],
)
def test_an_impossible_row_is_refused(result, cause):
    with pytest.raises(ValueError, match=cause):
        BoardResults("a", "b", *result)
