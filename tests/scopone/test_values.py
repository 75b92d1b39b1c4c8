"""Cards, sets of cards, moves and rules."""

import copy
import pickle

import pytest

from scopone import (
    DECK,
    DENARI,
    RULE_SETS,
    SETTEBELLO,
    Card,
    Cards,
    Deal,
    Move,
    Play,
    Rules,
    card,
    cards,
    winner,
)

VALUES = [
    SETTEBELLO,
    cards("3S 7D"),
    Move(card("7S"), cards("3C 4D")),
    Play(2, card("7S"), cards("3C 4D"), True),
    Rules(target=21),
    Deal.shuffled(1, 0, Rules()),
    Deal.shuffled(1, 0, Rules()).view(0),
]
each_value = pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)


@each_value
def test_a_value_survives_pickling_and_copying(value):
    assert {value, pickle.loads(pickle.dumps(value)), copy.deepcopy(value)} == {value}


@pytest.mark.parametrize(
    ("value", "field"),
    list(zip(VALUES, ["value", "bits", "card", "scopa", "target", "table", "hand"], strict=True)),
)
def test_a_value_cannot_be_changed(value, field):
    with pytest.raises(AttributeError):
        setattr(value, field, 0)


def test_a_card_exists_once_and_reads_in_any_case():
    assert card(" 7d") is Card(24) is DECK[24] is SETTEBELLO
    queen = card("qs")
    assert (queen.rank, queen.suit, queen.value, queen.index, queen.bit) == ("Q", "S", 9, 34, 2**34)


def test_cards_sort_in_deck_order():
    assert tuple(sorted(DECK[1::2] + DECK[::2])) == DECK
    assert str(cards("KB 2d, AB AD")) == "AD AB 2D KB"


def test_cards_behave_as_a_set():
    hand = cards([card("3S"), "7D"])
    assert (hand & DENARI, hand - DENARI) == (cards("7D"), cards("3S"))
    assert hand | cards("AC 3S") == cards("AC 3S 7D")
    assert cards("7D") <= hand
    assert not hand <= DENARI
    assert SETTEBELLO in hand
    assert card("7C") not in hand
    assert (len(hand), bool(hand), bool(cards(""))) == (2, True, False)


def test_looking_for_text_among_cards_is_an_error_rather_than_false():
    with pytest.raises(TypeError, match="use card"):
        assert "7D" in DENARI


@pytest.mark.parametrize(
    ("make", "source", "message"),
    [
        (card, "10D", "'10D' is not a card"),
        (card, None, "None is not a card"),
        (Card, -1, "0 to 39"),
        (cards, "3S 8D", "'8D' is not a card"),
        (cards, "3S 3s", "3S is listed twice"),
        (Cards, 1 << 40, "40-bit"),
        (Cards, -1, "40-bit"),
        (Cards, "3S", "try cards"),
    ],
)
def test_what_is_not_a_card_is_refused_by_name(make, source, message):
    with pytest.raises(ValueError, match=message):
        make(source)


def test_moves_and_plays_read_as_words():
    play = Play(2, card("7S"), cards("4D 3C"), True)
    assert str(play) == "seat 2: 7S takes 3C 4D, scopa"
    assert (str(play.move), str(Move(SETTEBELLO))) == ("7S takes 3C 4D", "7D")


def test_rules_know_their_names():
    assert [Rules.named(name.upper()).name for name in RULE_SETS] == list(RULE_SETS)
    assert Rules().name == "automatic"
    assert Rules(target=21).name is None
    assert str(Rules(target=21)) == "automatic, target 21"
    assert str(Rules.named("traditional-10", take_all=True)) == "traditional-10, take_all true"


@pytest.mark.parametrize(
    ("name", "switches", "message"),
    [
        ("scopa", {}, "'scopa': choose from automatic, traditional, traditional-10"),
        ("automatic", {"napola": True}, "unknown switch 'napola'"),
        ("automatic", {"target": 0}, "1 to 1000, not 0"),
        ("automatic", {"target": 1001}, "1 to 1000, not 1001"),
        ("automatic", {"target": True}, "1 to 1000, not True"),
        ("automatic", {"hand_size": 8}, "9 or 10, not 8"),
        ("automatic", {"take_all": "false"}, "take_all must be true or false"),
    ],
)
def test_bad_rules_are_refused_with_the_choices(name, switches, message):
    with pytest.raises(ValueError, match=message):
        Rules.named(name, **switches)


@pytest.mark.parametrize(
    ("score", "side"), [((10, 3), None), ((11, 10), 0), ((12, 12), None), ((11, 13), 1)]
)
def test_a_match_is_won_at_the_target_with_a_lead(score, side):
    assert winner(score, Rules()) == side
