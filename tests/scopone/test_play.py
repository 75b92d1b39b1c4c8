"""What happens over many deals."""

from collections import Counter
from random import Random

import pytest

from scopone import RULE_SETS, Deal, Rules, View, cards, legal_moves, play_deal, play_match
from scopone.bots import HOUSE, greedy


def test_random_play_gives_the_published_share_of_wins():
    """Di Palma and Lanzi, arXiv 1807.06813. Over 12,000 deals the standard error is 0.45 points."""
    deals, rules = 12_000, Rules.named("traditional")
    players = [HOUSE["random"](Random(1))] * 4
    leads = Counter()
    for seed in range(deals):
        leader, dealer = play_deal(players, Deal.shuffled(seed, 0, rules)).points
        leads["leader" if leader > dealer else "dealer" if dealer > leader else "tie"] += 1
    shares = {outcome: 100 * count / deals for outcome, count in leads.items()}
    assert shares == pytest.approx({"leader": 41.7, "dealer": 45.7, "tie": 12.6}, abs=1.5)


@pytest.mark.parametrize(("name", "matches"), [("automatic", 1000), ("traditional", 100)])
def test_greedy_wins_at_least_88_percent_of_matches_against_random(name, matches):
    random, wins = HOUSE["random"](Random(1)), 0
    for seed in range(matches):
        side = seed % 2
        players = [greedy.play if seat % 2 == side else random for seat in range(4)]
        wins += play_match(players, seed, RULE_SETS[name]).winner == side
    assert wins >= 0.88 * matches


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.compiles] * (name == "master")) for name in HOUSE],
)
def test_a_house_bot_plays_the_same_match_from_the_same_generator(name):
    def played():
        return play_match([HOUSE[name](Random(7)), *[greedy.play] * 3], "cup", Rules(target=1))

    assert played() == played()


def greedy_move(hand, table):
    hand, table, rules = cards(hand), cards(table), Rules.named("traditional")
    return str(
        greedy.play(View(0, 3, (0, 0), hand, table, rules, (), legal_moves(hand, table, rules)))
    )


def test_greedy_takes_the_settebello():
    assert greedy_move("7S KS", "7D 7C QB KC") == "7S takes 7D"


def test_greedy_discards_its_cheapest_card():
    assert greedy_move("3S 7D", "QB KC") == "3S"


def test_greedy_gives_up_a_capture_that_would_offer_a_scopa():
    assert greedy_move("JS KS", "2C KC") == "JS"


def test_a_match_needs_four_players():
    with pytest.raises(ValueError, match="four players, one a seat, not 2"):
        play_match([greedy.play] * 2, 1, Rules())
