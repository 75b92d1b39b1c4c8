import dataclasses
import pickle
from random import Random

import pytest

from arena.players import Crash
from arena.v1 import play_pb2
from arena.views import read_match_result, read_view, write_reply
from arena_server.remote.wire import WireEncoder
from scopone import RULE_SETS, Clock, Deal, Move, Rules, card, cards


def turns(rules):
    """Each view of a random deal, with the turn that the server makes of it."""
    rng, deal = Random(1), Deal.shuffled(1, 2, rules, (4, 7))
    encoders = [WireEncoder("m", seat) for seat in range(4)]
    while deal.turn is not None:
        view = deal.view(deal.turn, Clock(250, 900))
        frame = play_pb2.PlayResponse.FromString(encoders[deal.turn].turn(1, view.clock, view))
        yield view, frame.messages[0].turn
        deal = deal.after(rng.choice(deal.legal))


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_a_bot_sees_the_view_that_the_referee_made(rules):
    for view, turn in turns(rules):
        seen = read_view(turn)
        assert seen == view
        assert (seen.unseen, seen.piles, seen.scope) == (view.unseen, view.piles, view.scope)


def test_only_the_fields_that_are_read_are_decoded():
    view, turn = list(turns(Rules()))[20]
    turn.view.plays[0].card = "not a card"
    assert read_view(turn).legal == view.legal


def test_a_received_view_is_an_ordinary_immutable_value():
    view, turn = next(turns(Rules()))
    assert pickle.loads(pickle.dumps(read_view(turn))) == view
    assert dataclasses.replace(read_view(turn), seat=1) == dataclasses.replace(view, seat=1)
    with pytest.raises(AttributeError):
        read_view(turn).hand = cards("7D")


@pytest.mark.parametrize(
    ("answer", "fields"),
    [
        (card("7D"), {"card": "7D"}),
        (Move(card("7D"), cards("4S 3C")), {"card": "7D", "captured": ["3C", "4S"]}),
        (Crash("oops"), {"error": "oops"}),
    ],
)
def test_an_answer_becomes_a_reply(answer, fields):
    reply = play_pb2.Reply()
    write_reply(reply, 9, answer)
    assert reply == play_pb2.Reply(id=9, **fields)


def test_a_match_with_no_winner_is_not_won_by_side_0():
    assert read_match_result(play_pb2.MatchResult(score=[11, 0], winner=0)).won
    assert read_match_result(play_pb2.MatchResult(score=[0, 0])).winner is None
