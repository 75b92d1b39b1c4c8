"""Worked cases, which a separate brute-force program generated."""

import json

import pytest

import scopone
from scopone import Deal, Move, Play, Rules, card, cards
from tests.support.paths import ROOT

CASES = json.loads((ROOT / "tests/data/rule_cases.json").read_text("utf-8"))


def each_of(kind):
    return pytest.mark.parametrize("case", CASES[kind], ids=lambda case: case["why"])


def move_of(record):
    return Move(card(record["card"]), cards(record["captured"]))


@each_of("positions")
def test_a_position_has_the_listed_moves_in_order(case):
    hand, table, rules = cards(case["hand"]), cards(case["table"]), Rules.named(case["rules"])
    assert scopone.legal_moves(hand, table, rules) == tuple(map(move_of, case["legal"]))


@each_of("primiera")
def test_a_pile_has_the_listed_primiera(case):
    assert scopone.primiera(cards(case["pile"])) == case["value"]


@each_of("scores")
def test_piles_score_the_listed_points(case):
    tallies = scopone.tally([cards(pile) for pile in case["piles"]], (0, 0))
    assert [tally.total for tally in tallies] == case["points"]


@each_of("matches")
def test_a_recorded_match_replays_from_its_seed(case):
    rules, seed = Rules(**case["rules"]), bytes.fromhex(case["seed"])
    script = (move_of(play) for deal in case["deals"] for play in deal["plays"])

    result = scopone.play_match([lambda view: next(script)] * 4, seed, rules)

    assert (list(result.score), result.winner) == (case["score"], case["winner"])
    for number, (deal, record) in enumerate(zip(result.deals, case["deals"], strict=True)):
        layout = Deal.dealt(record["hands"], record["table"], record["dealer"], rules)
        assert Deal.shuffled(seed, number, rules) == layout
        assert list(deal.points) == record["points"]
        assert deal.plays == tuple(
            Play(play["seat"], *move_of(play), play["scopa"]) for play in record["plays"]
        )
