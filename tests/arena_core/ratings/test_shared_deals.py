from random import Random

import pytest

from arena_core.ratings.elo import fit
from arena_core.ratings.results import BoardResults
from arena_core.ratings.shared_deals import fit_shared

RUNS = 80


def gauntlet(random, shared, deals=30):
    """Five equal bots. With `shared`, a deal that suits A does so against all four."""
    by_deal = []
    for _ in range(deals):
        wins = [random.choice((0, 1, 1, 2)) for _ in "BCDE"]
        wins = wins[:1] * 4 if shared else wins
        by_deal.append(
            [BoardResults("A", b, w, 2 - w, 1) for b, w in zip("BCDE", wins, strict=True)]
        )
    return by_deal


def misses(ratings):
    return any(not each.low <= 1500 <= each.high for each in ratings if each.bot == "A")


def test_intervals_hold_when_a_deal_s_luck_repeats_in_every_pairing():
    random = Random(1)
    runs = [gauntlet(random, shared=True) for _ in range(RUNS)]
    assert sum(misses(fit_shared(run)) for run in runs) / RUNS < 0.1
    assert sum(misses(fit(b for boards in run for b in boards)) for run in runs) / RUNS > 0.2


@pytest.mark.parametrize("anchor", [None, "A"])
def test_independent_boards_keep_about_the_usual_intervals(anchor):
    run = gauntlet(Random(2), shared=False, deals=400)
    usual = fit((board for boards in run for board in boards), anchor)
    for ours, theirs in zip(fit_shared(run, anchor), usual, strict=True):
        assert ours.elo == theirs.elo
        assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=0.1)
