"""Starting a deal, and what it refuses."""

import hashlib

import pytest

from scopone import (
    ALL_CARDS,
    DECK,
    Deal,
    IllegalMoveError,
    Move,
    Rules,
    card,
    cards,
    legal_moves,
    play_deal,
    seed_bytes,
)
from scopone.bots import greedy

AUTOMATIC, TRADITIONAL = Rules(), Rules.named("traditional")


def opening(rules):
    """Seat 0 leads to a table of AC 3C 4D 6B."""
    hand, table = cards("2S 2B 4S 7S JS JB QS QB KS"), cards("AC 3C 4D 6B")
    rest = list(ALL_CARDS - hand - table)
    return Deal.dealt([hand, *(cards(rest[start::3]) for start in range(3))], table, 3, rules)


@pytest.mark.parametrize(
    ("rules", "played", "captured", "reason"),
    [
        (AUTOMATIC, "7D", None, "7D is not in the hand"),
        (AUTOMATIC, "2S", None, "must_capture"),
        (AUTOMATIC, "7S", "", "7S can capture, so it can't be laid"),
        (AUTOMATIC, "7S", "3C 4D", "take_all"),
        (AUTOMATIC, "KS", "4D 6B", "figure_sums"),
        (TRADITIONAL, "7S", None, "7S has a choice of captures"),
        (TRADITIONAL, "7S", "7D", "7D, which is not on the table"),
        (TRADITIONAL, "7S", "AC 3C", "doesn't add up to 7"),
        (TRADITIONAL, "4S", "AC 3C", "one card of its own value"),
    ],
)
def test_an_illegal_move_names_the_rule_and_the_legal_moves(rules, played, captured, reason):
    deal = opening(rules)
    with pytest.raises(IllegalMoveError, match=reason) as refused:
        deal.after(card(played) if captured is None else Move(card(played), cards(captured)))
    assert all(str(move) in str(refused.value) for move in deal.legal)


@pytest.mark.parametrize("answer", [None, "7S", 3, [], Move("7S"), Move(card("4S"), ["4D"])])
def test_an_answer_that_is_no_move_is_illegal(answer):
    with pytest.raises(IllegalMoveError, match=r"Move or a Card|is Cards"):
        opening(AUTOMATIC).after(answer)


def test_a_card_alone_is_enough_when_it_has_one_move():
    deal = opening(AUTOMATIC)
    assert deal.resolve(card("7S")) == Move(card("7S"), cards("AC 3C 4D 6B"))
    assert deal.after(card("7S")).scope == (1, 0)
    assert deal == opening(AUTOMATIC)


def test_nothing_can_be_played_after_the_last_card():
    deal = play_deal([greedy.play] * 4, opening(AUTOMATIC))
    with pytest.raises(IllegalMoveError, match="the deal is over"):
        deal.after(card("7S"))


def test_a_table_of_36_cards_is_solved():
    table = cards(DECK[:36])
    # All 36 pair off into tens; without the aces no nine can, but the rest still do.
    (move,) = legal_moves(cards("KD"), table, Rules(figure_sums=True))
    assert move.captured == table
    (move,) = legal_moves(cards("KD"), cards(DECK[4:36]), Rules(figure_sums=True))
    assert move.captured == cards(DECK[4:32])


def test_a_seed_may_be_bytes_a_number_or_text():
    raw = bytes(30) + b"\x01\xbe"
    assert seed_bytes(raw) == seed_bytes(0x1BE) == seed_bytes(raw.hex().upper()) == raw
    assert seed_bytes("città") == hashlib.sha256("città".encode()).digest()


@pytest.mark.parametrize("seed", [b"short", -1, 2**256, 1.5, None])
def test_any_other_seed_is_refused(seed):
    with pytest.raises(ValueError, match="a seed is 32 bytes"):
        Deal.shuffled(seed, 0, AUTOMATIC)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dealer": 4}, "seat from 0 to 3"),
        ({"table": cards("AC")}, "start with 4 cards, not 1"),
        ({"table": cards("AC 3C 4D KS")}, "KS can't be in two places"),
        ({"hands": [cards("7D")] * 3}, "four hands should hold"),
        ({"score": (1, -1)}, "two sides' points"),
    ],
)
def test_an_impossible_layout_is_refused(change, message):
    deal = opening(AUTOMATIC)
    layout = {"hands": deal.hands, "table": deal.table, "dealer": 3, "rules": AUTOMATIC}
    with pytest.raises(ValueError, match=message):
        Deal.dealt(**layout | change)
