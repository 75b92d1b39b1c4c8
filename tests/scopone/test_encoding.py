import subprocess
import sys
from itertools import combinations_with_replacement, product
from random import Random

import numpy as np
import pytest

from scopone import DECK, Deal, IllegalMoveError, Move, Rules, View, cards, encoding, legal_moves

TRADITIONAL = Rules.named("traditional")
EVERY_RULE_SET = [Rules(*each) for each in product(*[(True, False)] * 3, (9, 10))]


def positions(rules, seeds):
    """Random play. Odd seeds discard when they may, which crowds the table."""
    for seed in seeds:
        rng, deal = Random(seed), Deal.shuffled(seed, seed, rules, (seed % 14, 12))
        while deal.turn is not None:
            yield deal
            discards = [move for move in deal.legal if seed % 2 and not move.captured]
            deal = deal.after(rng.choice(discards or deal.legal))


def view_of(hand, table, rules=TRADITIONAL):
    hand, table = cards(hand), cards(table)
    return View(0, 3, (0, 0), hand, table, rules, (), legal_moves(hand, table, rules))


@pytest.mark.parametrize("rules", EVERY_RULE_SET, ids=str)
def test_actions_in_the_mask_are_the_legal_moves_one_for_one(rules):
    choices = 0
    for deal in positions(rules, range(12)):
        view = deal.view(deal.turn)
        actions = np.flatnonzero(encoding.action_mask(view))
        moves = [encoding.to_move(view, action) for action in actions]
        assert len(moves) == len(view.legal)
        assert set(moves) == set(view.legal)
        assert [encoding.to_action(view, move) for move in moves] == list(actions)
        assert [move.card.index for move in moves] == list(actions % 40)
        choices += actions[-1] >= 40
        # What the bound on choices rests on: only cards dealt face up share a value on the table.
        values = [card.value for card in deal.table]
        repeated = cards(card for card in deal.table if values.count(card.value) > 1)
        assert not repeated & cards(play.card for play in deal.plays)
    if rules.take_all:
        assert not choices
    elif not rules.must_capture:  # Forced captures keep the table too bare to count on a choice.
        assert choices


def test_fullest_possible_tables_need_every_choice_and_no_more():
    # More cards, or figures in sums, only add sums. With its own value there, a card has three.
    most = 0
    for face_up, value in product(combinations_with_replacement(range(1, 10), 4), range(2, 11)):
        copies = {lower: max(1, face_up.count(lower)) for lower in range(1, value)}
        table = [DECK[4 * (lower - 1) + suit] for lower, n in copies.items() for suit in range(n)]
        most = max(most, len(legal_moves(cards([DECK[4 * value - 1]]), cards(table), TRADITIONAL)))
    assert most == encoding.CHOICES
    assert encoding.action_mask(view_of("KB", "AD AC AS AB 2D 3D 4D 5D 6D 7D JD QD"))[-1] == 1


def test_table_that_no_deal_leads_to_is_refused():
    with pytest.raises(ValueError, match="no deal leads to the table"):
        encoding.action_mask(view_of("KB", DECK[:20]))


def test_illegal_action_or_move_is_refused_with_the_legal_ones():
    view = view_of("3S", "3C 3B")
    for action in (0, -1, encoding.ACTIONS, 10.0, "3S"):
        with pytest.raises(IllegalMoveError, match=r"10 \(3S takes 3C\), 50 \(3S takes 3B\)"):
            encoding.to_move(view, action)
    with pytest.raises(IllegalMoveError, match="3S takes 3C"):
        encoding.to_action(view, Move(DECK[10]))


@pytest.mark.parametrize("rules", [Rules(), Rules.named("traditional-10")], ids=str)
def test_observation_shows_the_view_from_the_seat(rules):
    for deal, seat in product(positions(rules, [0, 13]), range(4)):
        view = deal.view(seat)
        seen = encoding.observation(view)
        assert (seen.shape, seen.dtype) == ((encoding.OBSERVATION_SIZE,), np.float32)
        assert 0 <= seen.min() <= seen.max() <= 1

        def sets(name, seen=seen):
            rows = seen[encoding.OBSERVATION[name]].reshape(-1, 40)
            return [cards(DECK[index] for index in np.flatnonzero(row)) for row in rows]

        assert sets("hand") + sets("table") + sets("unseen") == [view.hand, view.table, view.unseen]
        assert sets("piles") == [deal.piles[seat % 2], deal.piles[1 - seat % 2]]
        assert sets("played")[2] == cards(p.card for p in deal.plays if p.seat == view.partner)
        assert encoding.action_mask(view).any() == (seat == deal.turn)
        assert encoding.move_features(view).shape == (len(view.legal), encoding.MOVE_FEATURES_SIZE)


def test_move_features_say_what_each_move_does():
    view = view_of("2C 2S 7S", "3D 4D")
    discard, _, sweep = (
        {name: list(row[part]) for name, part in encoding.MOVE_FEATURES.items()}
        for row in encoding.move_features(view)
    )
    assert sweep["won"] == [0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 2, 0]
    assert (sweep["scopa"], sum(sweep["left"])) == ([1], 0)
    assert discard["left"] == [0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 2, 0]
    assert (discard["scopa"], discard["sweepers"], discard["twins"]) == ([0], [4], [1, 2])


def test_each_module_imports_only_what_it_needs_and_a_missing_extra_is_named():
    script = """
import sys, scopone
assert "numpy" not in sys.modules
sys.modules["pettingzoo"] = sys.modules["gymnasium"] = None
import scopone.encoding
print("encoding works")
import scopone.env
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "encoding works\n"
    assert "pip install 'scopone-arena[env]'" in done.stderr.splitlines()[-1]
