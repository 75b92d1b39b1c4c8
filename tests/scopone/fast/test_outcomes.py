from random import Random

import pytest

from scopone import RULE_SETS, Deal, fast
from scopone.fast.outcomes import ITEMS, playout_items, solved_margins


def position(rules, seed, plays_left):
    deal, rng = Deal.shuffled(seed, 0, rules), Random(seed)
    while deal.view(0).plays_left > plays_left:
        deal = deal.after(rng.choice(deal.legal))
    return deal


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=str)
def test_the_items_of_a_last_play_are_the_plain_engines_tally(rules):
    for seed in range(30):
        deal = position(rules, seed, 1)
        side = deal.turn % 2
        for move, items in zip(deal.legal, playout_items(deal.view(deal.turn), 1)[0], strict=True):
            ours, theirs = (deal.after(move).tally[each]._asdict() for each in (side, 1 - side))
            expected = {name: ours[name] - theirs[name] for name in ours}
            expected |= {"scope": ours["scope"], "their scope": -theirs["scope"]}
            assert dict(zip(ITEMS, items, strict=True)) == expected


def test_each_row_of_margins_solves_one_sampled_deal():
    deal = position(RULE_SETS["traditional"], 1, 11)
    view = deal.view(deal.turn)
    solved = [list(fast.solve(each).values()) for each in fast.sample_deals(view, 20, Random(2))]
    assert solved_margins(view, 20, Random(2)).tolist() == solved


def test_a_position_too_early_to_solve_is_refused():
    with pytest.raises(ValueError, match="plays left"):
        solved_margins(Deal.shuffled(0, 0, RULE_SETS["automatic"]).view(0), 1)
